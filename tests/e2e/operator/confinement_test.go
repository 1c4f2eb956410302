package operator_test

import (
	"context"
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podsecurity "k8s.io/pod-security-admission/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/cluster"
	"quartet.dev/tests/internal/installation"
	"quartet.dev/tests/internal/match"
	"quartet.dev/tests/internal/project"
	"quartet.dev/tests/internal/serviceaccount"
	"quartet.dev/tests/internal/standin"
)

var _ = Describe("Confinement", func() {
	moveBase := func(namespace, patch string) string {
		return standin.Local().OnBusybox(namespace+"/base", v1.Config{}, standin.Layer{"etc/patch": standin.Text(patch)})
	}
	push := func(namespace string) (string, error) {
		return k8s.Kubectl(namespace, "quartet", "push", project.Path("examples", "hello"), "--name", "hello", "--base", moveBase(namespace, "none"))
	}
	labels := map[string]string{"a": "a"}
	template := func(restart corev1.RestartPolicy, onHost bool) corev1.PodTemplateSpec {
		return corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec:       corev1.PodSpec{RestartPolicy: restart, HostPID: onHost, Containers: []corev1.Container{{Name: "a", Image: "a"}}},
		}
	}

	DescribeTable("by the admission policy denies a forbidden write with the token of",
		func(ctx context.Context, controller string, object func(onHost bool) client.Object) {
			as := serviceaccount.Client(ctx, k8s, k8s.Config, controller)
			create := func(namespace string, onHost bool) error {
				made := object(onHost)
				made.SetNamespace(namespace)
				made.SetName("probe")
				return as.Create(ctx, made, client.DryRunAll)
			}
			// Pod Security admission must not be what refuses.
			namespace := k8s.NamespaceAt(ctx, podsecurity.LevelPrivileged)
			denied := MatchError(ContainSubstring("ValidatingAdmissionPolicy 'quartet'"))
			Expect(create(namespace, false)).To(Succeed())
			Eventually(create).WithArguments(namespace, true).Should(denied)
			Expect(create(metav1.NamespaceSystem, false)).To(denied)
			Expect(create(cluster.ReleaseNamespace, false)).To(denied)
		},
		func(controller string, _ func(bool) client.Object) string { return controller },
		Entry(nil, "controllers", func(onHost bool) client.Object {
			service := &corev1.Service{Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
			if onHost {
				service.Spec.Type = corev1.ServiceTypeNodePort
			}
			return service
		}),
		Entry(nil, "image-builder", func(onHost bool) client.Object {
			return &corev1.Pod{Spec: template(corev1.RestartPolicyNever, onHost).Spec}
		}),
		Entry(nil, "job-task-runner", func(onHost bool) client.Object {
			return &batchv1.Job{Spec: batchv1.JobSpec{Template: template(corev1.RestartPolicyNever, onHost)}}
		}),
		Entry(nil, "statefulset-runner", func(onHost bool) client.Object {
			return &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{
				Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: template(corev1.RestartPolicyAlways, onHost),
			}}
		}),
	)

	It("to watched namespaces serves them, leaves the others alone, and outlasts one's deselection and deletion", Serial, func(ctx context.Context) {
		watched, deselected, other := k8s.Namespace(ctx), k8s.Namespace(ctx), k8s.Namespace(ctx)
		installation.Change(ctx, k8s, fmt.Sprintf(`
watchNamespaces: [%s, %s]
admissionPolicy: {namespaceSelector: {matchExpressions: [{key: closed, operator: DoesNotExist}]}}
networkPolicy: {enabled: true}`, watched, deselected))
		ignored := &v1alpha1.App{ObjectMeta: metav1.ObjectMeta{Namespace: other, Name: "hello"}}
		ignored.Spec.Source.Image = k8s.Registry.Image("busybox:latest")
		Expect(k8s.Create(ctx, ignored)).To(Succeed())

		By("taking an app from source to an answer, and running a task")
		Expect(push(watched)).Error().To(Succeed())
		Eventually(ctx, k8s.GatewayAnswer).WithArguments("http://hello." + watched + ".localhost/").Should(Equal("Hello from Quartet\n"))
		Expect(k8s.Kubectl(watched, "quartet", "run", "hello", "--", "./count-words")).To(Equal("Release 1 serves a page of 3 words"))

		By("ignoring another namespace, where no token can read")
		Expect(komega.Object(ignored)()).To(HaveField("Status.ObservedGeneration", BeNumerically("<", 1)))
		Expect(komega.ObjectList(&v1alpha1.BuildList{}, client.InNamespace(other))()).To(HaveField("Items", BeEmpty()))
		_, err := push(other)
		Expect(err).To(MatchError(ContainSubstring("does not watch namespace")))
		for _, controller := range []string{"controllers", "image-builder", "job-task-runner", "statefulset-runner"} {
			as, forbidden := serviceaccount.Client(ctx, k8s, k8s.Config, controller), MatchError(apierrors.IsForbidden, "IsForbidden")
			for _, list := range []client.ObjectList{
				&corev1.SecretList{}, &corev1.ConfigMapList{}, &corev1.PodList{}, &corev1.ServiceList{}, &corev1.EventList{},
				&v1alpha1.AppList{}, &v1alpha1.BuildList{}, &v1alpha1.AppWorkloadList{}, &v1alpha1.TaskWorkloadList{},
			} {
				Expect(as.List(ctx, list, client.InNamespace(other))).To(forbidden)
			}
			Expect(as.Get(ctx, client.ObjectKey{Namespace: other, Name: "any"}, &corev1.Secret{})).To(forbidden)
		}

		By("deselecting a namespace in which a task runs")
		Expect(push(deselected)).Error().To(Succeed())
		task := &v1alpha1.Task{ObjectMeta: metav1.ObjectMeta{Namespace: deselected, Name: "long"}, Spec: v1alpha1.TaskSpec{App: "hello"}}
		task.Spec.Command = "sleep 600"
		Expect(k8s.Create(ctx, task)).To(Succeed())
		Eventually(komega.Object(task)).Should(HaveField("Status.Phase", v1alpha1.PhaseRunning))
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: deselected}}
		Eventually(komega.Update(namespace, func() { namespace.Labels["closed"] = "true" })).Should(Succeed())
		core := serviceaccount.Client(ctx, k8s, k8s.Config, "controllers")
		Eventually(func() error {
			return core.Create(ctx, &v1alpha1.Task{ObjectMeta: metav1.ObjectMeta{Namespace: deselected, Name: "probe"}, Spec: task.Spec}, client.DryRunAll)
		}).Should(MatchError(ContainSubstring("does not select")))

		_, err = k8s.Kubectl(deselected, "quartet", "restart", "hello")
		Expect(err).To(MatchError(ContainSubstring("admissionPolicy.namespaceSelector does not select")))
		Eventually(komega.Update(task, func() { task.Spec.Cancel = true })).Should(Succeed())
		Eventually(komega.Object(task)).Should(match.Report(v1alpha1.ReasonCanceled))

		By("deleting it, and restarting the controllers without it")
		Expect(k8s.Delete(ctx, namespace)).To(Succeed())
		Eventually(komega.Get(namespace)).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
		Expect(k8s.Kubectl(cluster.ReleaseNamespace, "delete", "pods", "--selector=app.kubernetes.io/part-of=quartet")).Error().To(Succeed())
		Expect(k8s.Kubectl(watched, "quartet", "run", "hello", "--", "./count-words")).To(Equal("Release 1 serves a page of 3 words"))

		By("putting the app on a patched base")
		moveBase(watched, "applied")
		Expect(k8s.Kubectl(watched, "quartet", "rebase", "hello")).To(ContainSubstring("hello is running release 2"))
		Expect(k8s.Kubectl(watched, "quartet", "run", "hello", "--", "cat", "/etc/patch")).To(Equal("applied"))
	})
})
