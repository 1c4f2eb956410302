package faults_test

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/match"
)

var _ = It("A silent node's instances run elsewhere if they may run twice, and are never doubled if not", Serial, func(ctx context.Context) {
	namespace, node := k8s.Namespace(ctx), nodeToLose(ctx)
	instances := func(app *v1alpha1.App) func() ([]corev1.Pod, error) {
		return func() ([]corev1.Pod, error) {
			return k8s.Pods(ctx, namespace, map[string]string{v1alpha1.LabelApp: app.Name})
		}
	}
	answer := func() (string, error) {
		// A request to the silent node would hang.
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		return k8s.Answer(ctx, namespace, "shop", "/")
	}

	shop, books := appOn(node, namespace, "shop", true), appOn(node, namespace, "books", false)
	Expect(k8s.Create(ctx, shop)).To(Succeed())
	Expect(k8s.Create(ctx, books)).To(Succeed())
	await(errand{shop, match.BeReady()}, errand{books, match.BeReady()})
	var only corev1.Pod
	Expect(instances(shop)()).To(HaveExactElements(HaveField("Spec.NodeName", node)))
	Expect(instances(books)()).To(ContainElement(HaveField("Spec.NodeName", node), &only))

	k8s.WithoutNode(node, func() {
		lost := time.Now()
		Expect(answer()).Error().To(HaveOccurred())
		Eventually(answer).WithTimeout(2 * time.Minute).Should(Equal("1\n"))
		AddReportEntry("served again after", time.Since(lost).Round(time.Second))

		By("rolling out meanwhile")
		Eventually(Update(shop, func() { shop.Spec.Env = []corev1.EnvVar{{Name: "VERSION", Value: "2"}} })).Should(Succeed())
		Eventually(Object(shop)).Should(match.BeReady())
		Expect(answer()).To(Equal("2\n"))
		Eventually(instances(shop)).ShouldNot(ContainElement(HaveField("Spec.NodeName", node)))

		Eventually(Object(books)).Should(match.Report(v1alpha1.ReasonNodeSilent, "node "+node, corev1.TaintNodeOutOfService))
		Expect(instances(books)()).To(HaveExactElements(HaveField("UID", only.UID)))
	})

	await(errand{shop, match.BeReady()}, errand{books, match.BeReady()})
	Eventually(instances(shop)).Should(HaveExactElements(HaveField("Name", "shop-web-0")))
	Expect(instances(books)()).To(HaveExactElements(HaveField("UID", only.UID)))
	scale(ctx, 1, controllers...)

	By("waiting until the node knows of new Services again, as the next spec's pods need")
	awaitServices(ctx, client.ObjectKeyFromObject(&only))
})

// nodeToLose prefers the node of statefulset-runner, which then has to move before it can move anything else.
func nodeToLose(ctx context.Context) string {
	GinkgoHelper()
	var workers []string
	for _, node := range k8s.Nodes(ctx) {
		if _, isControlPlane := node.Labels["node-role.kubernetes.io/control-plane"]; !isControlPlane {
			workers = append(workers, node.Name)
		}
	}
	return workers[max(0, slices.Index(workers, statefulSetRunner.awaitLeader(ctx).Spec.NodeName))]
}

// appOn returns an App of one instance that serves its $VERSION, and prefers a node.
func appOn(node, namespace, name string, surge bool) *v1alpha1.App {
	app := prebuilt(namespace, name, `echo "${VERSION:-1}" >/tmp/index.html && httpd -f -p $PORT -h /tmp`)
	web := app.Spec.Processes[v1alpha1.WebProcess]
	web.Surge = &surge
	app.Spec.Processes[v1alpha1.WebProcess] = web
	app.Spec.Placement.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 100, Preference: corev1.NodeSelectorTerm{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}},
		}}},
	}}
	return app
}
