package released_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/match"
	"quartet.dev/tests/internal/plugin"
	"quartet.dev/tests/internal/project"
	"quartet.dev/tests/internal/standin"
)

// readyApps are the tenant's Apps but for broken, whose release command fails.
var readyApps = []string{"shop", "catalog", "pinned", "two-ports", "own-port", "stopped", "patched"}

// settleIn makes the tenant's Apps and Tasks, and waits until only the Task named long has work left.
func settleIn(ctx context.Context, dev *plugin.Shell) {
	GinkgoHelper()
	pushPrebuiltImages()
	apply("apps.yaml")
	Expect(os.CopyFS(dev.Dir, os.DirFS(filepath.Join("testdata", "shop")))).To(Succeed())
	dev.Must("push", "--base", k8s.Registry.Image("busybox:latest"))
	apply("tasks.yaml")
	pushOnMovingBase(dev)

	for _, page := range []string{"two", "three"} {
		Eventually(Object(app("pinned"))).Should(match.BeReady())
		patch("pinned", `{"spec": {"env": [{"name": "PAGE", "value": "`+page+`"}]}}`)
	}
	Eventually(Object(app("pinned"))).Should(match.BeReady())
	Expect(dev.Must("rollback", "pinned").Out).To(ContainSubstring("release 2."))

	expectSettled()
	Eventually(Object(task("done"))).Should(match.HaveSucceeded())
	Eventually(Object(task("failed"))).Should(match.Report(v1alpha1.ReasonExited, "code 7"))
	Eventually(ctx, k8s.Pods).WithArguments(namespace, heldStep).Should(ConsistOf(HaveField("Status.Phase", corev1.PodRunning)))
	Eventually(ctx, k8s.Pods).WithArguments(namespace, map[string]string(nil)).Should(HaveEach(HaveField("DeletionTimestamp", BeNil())))
}

// pushOnMovingBase pushes the App patched, which serves a page of its base, and then moves that base's tag.
func pushOnMovingBase(dev *plugin.Shell) {
	GinkgoHelper()
	moveTo := func(page string) string {
		return standin.Local().OnBusybox(namespace+"/base", v1.Config{}, standin.Layer{"etc/site/index.html": standin.Text(page)})
	}
	dev.Must("push", project.Path("tests", "e2e", "released", "testdata", "patched"), "--base", moveTo("old base"))
	moveTo("new base")
}

// heldStep selects the pod of the step that runs throughout the upgrade.
var heldStep = map[string]string{v1alpha1.LabelTask: "long", v1alpha1.LabelStep: "held"}

// pushPrebuiltImages pushes images whose port or command a later version may read differently.
func pushPrebuiltImages() {
	GinkgoHelper()
	serve := []string{"/bin/sh", "-c", `cd /tmp && printf "port $PORT" >index.html && httpd -f -p $PORT`}
	registry := standin.Local()
	registry.OnBusybox("released/two-ports", v1.Config{
		Env: []string{"PATH=/bin"}, Cmd: serve, ExposedPorts: map[string]struct{}{"22/tcp": {}, "3000/tcp": {}},
	})
	registry.OnBusybox("released/own-port", v1.Config{Env: []string{"PATH=/bin", "PORT=5000"}, Cmd: serve})
	registry.OnBusybox("released/wrapped", v1.Config{Env: []string{"PATH=/bin"}, Entrypoint: []string{"/bin/env", "WRAPPED=yes"}})
}

// expectSettled waits until each App's status describes its current generation, and is as it should be.
func expectSettled() {
	GinkgoHelper()
	for _, name := range readyApps {
		Eventually(Object(app(name))).Should(match.BeReady(), name)
	}
	Eventually(Object(app("broken"))).Should(match.Report(v1alpha1.ReasonReleaseCommandFailed))
}

func expectAnswers(ctx context.Context) {
	GinkgoHelper()
	for name, page := range map[string]string{
		"shop": "one\n", "catalog": "Bern db.example", "pinned": "two", "two-ports": "port 22", "own-port": "port 8080",
		"patched": "old base",
	} {
		Eventually(ctx, k8s.Answer).WithArguments(namespace, name, "/").Should(Equal(page), name)
	}
}

func apply(file string) {
	GinkgoHelper()
	manifests, err := os.ReadFile(filepath.Join("testdata", file))
	Expect(err).NotTo(HaveOccurred())
	Expect(k8s.ApplyYAML(namespace, strings.ReplaceAll(string(manifests), "$NAMESPACE", namespace))).To(Succeed())
}

// patch changes an App without this checkout's types, which would add their own fields.
func patch(name, merge string) {
	GinkgoHelper()
	Expect(k8s.Kubectl(namespace, "patch", "qapp", name, "--type=merge", "--patch", merge)).Error().To(Succeed())
}

func app(name string) *v1alpha1.App {
	return &v1alpha1.App{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

func task(name string) *v1alpha1.Task {
	return &v1alpha1.Task{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

// podSpecs returns the specs of the pods with the labels, less the node that each happened to get.
func podSpecs(ctx context.Context, labels map[string]string) (map[string]corev1.PodSpec, error) {
	pods, err := k8s.Pods(ctx, namespace, labels)
	specs := map[string]corev1.PodSpec{}
	for _, pod := range pods {
		pod.Spec.NodeName = ""
		specs[pod.Name] = pod.Spec
	}
	return specs, err
}

// shopInstances returns the podSpecs of both of shop's processes.
func shopInstances(ctx context.Context) (specs []map[string]corev1.PodSpec, err error) {
	for _, process := range []string{"web", "worker"} {
		ofProcess, err := podSpecs(ctx, map[string]string{v1alpha1.LabelApp: "shop", v1alpha1.LabelProcess: process})
		if err != nil {
			return nil, err
		}
		specs = append(specs, ofProcess)
	}
	return specs, nil
}

// nextScheduledRun waits for a run of shop's schedule that starts from now on to succeed, and returns its pod's spec.
func nextScheduledRun(ctx context.Context) corev1.PodSpec {
	GinkgoHelper()
	now := metav1.Now()
	var runs []v1alpha1.Task
	Eventually(ObjectList(&v1alpha1.TaskList{}, client.InNamespace(namespace), client.MatchingLabels{v1alpha1.LabelSchedule: "tick"})).Should(
		HaveField("Items", ContainElement(And(
			HaveField("CreationTimestamp.Time", BeTemporally(">", now.Time)),
			HaveField("Status.Phase", v1alpha1.PhaseSucceeded),
		), &runs)))
	run := runs[len(runs)-1]
	specs, err := podSpecs(ctx, map[string]string{v1alpha1.LabelTask: run.Name})
	Expect(specs, err).To(HaveLen(1))
	return specs[run.Status.Steps[0].Pod]
}
