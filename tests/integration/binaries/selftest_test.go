package binaries_test

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/project"
	"quartet.dev/tests/internal/serviceaccount"
)

// The specs play the kubelet: they run the programs of the chart's pods, with their arguments and accounts.
var _ = Describe("The program of helm test", Ordered, func() {
	var (
		system, watched string
		running         = map[string]*gexec.Session{}
	)

	runPod := func(ctx context.Context, program string, pod corev1.PodSpec, more ...string) *gexec.Session {
		GinkgoHelper()
		command := exec.Command(filepath.Join(bin, program), append(pod.Containers[0].Args, more...)...)
		login := serviceaccount.LoginAs(ctx, cluster, cluster.Env.Config, client.ObjectKey{Namespace: system, Name: pod.ServiceAccountName})
		command.Env = []string{"HOME=/", "KUBECONFIG=" + cluster.Kubeconfig(serviceaccount.Kubeconfig(login))}
		session, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { session.Kill().Wait() })
		return session
	}
	test := func(ctx context.Context, more ...string) *gexec.Session {
		GinkgoHelper()
		var pod corev1.Pod
		Expect(cluster.Get(ctx, client.ObjectKey{Namespace: system, Name: "quartet-test"}, &pod)).To(Succeed())
		session := runPod(ctx, "controllers", pod.Spec, more...)
		Eventually(session).Should(gexec.Exit())
		return session
	}
	setPods := func(ctx context.Context, name string, pods int32) *appsv1.Deployment {
		GinkgoHelper()
		deployment := &appsv1.Deployment{}
		Expect(cluster.Get(ctx, client.ObjectKey{Namespace: system, Name: "quartet-" + name}, deployment)).To(Succeed())
		deployment.Status = appsv1.DeploymentStatus{
			ObservedGeneration: deployment.Generation, Replicas: pods, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1,
		}
		Expect(cluster.Status().Update(ctx, deployment)).To(Succeed())
		return deployment
	}

	BeforeAll(func(ctx context.Context) {
		system, watched = cluster.Namespace(ctx), cluster.Namespace(ctx)
		manifest := project.MustRun(exec.Command(project.Tool("helm"), "template", "quartet", project.Path("helm", "quartet"),
			"--namespace", system, "--set", "image.registry=registry.example,crds.enabled=false,watchNamespaces={"+watched+"}"))
		for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifest)); ; {
			object := &unstructured.Unstructured{}
			err := decoder.Decode(&object.Object)
			if errors.Is(err, io.EOF) {
				break
			}
			Expect(err).NotTo(HaveOccurred())
			if object.Object != nil {
				Expect(cluster.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict))).To(Succeed())
			}
		}
		for _, name := range []string{"controllers", "image-builder", "job-task-runner", "statefulset-runner"} {
			running[name] = runPod(ctx, name, setPods(ctx, name, 1).Spec.Template.Spec,
				"--leader-elect=false", "--metrics-bind-address=0", "--health-probe-bind-address=0")
		}
	})

	AfterEach(func() {
		for _, list := range []client.ObjectList{
			&v1alpha1.TaskList{}, &v1alpha1.BuildList{}, &v1alpha1.TaskWorkloadList{}, &v1alpha1.AppWorkloadList{}, &corev1.PodList{}, &batchv1.JobList{},
		} {
			Expect(ObjectList(list, client.InNamespace(watched))()).To(HaveField("Items", BeEmpty()))
		}
	})

	It("passes when every controller is rolled out and answers, and leaves nothing behind", func(ctx context.Context) {
		session := test(ctx)
		Expect(session.ExitCode()).To(BeZero())
		Expect(strings.Split(strings.TrimSpace(string(session.Out.Contents())), "\n")).To(And(HaveLen(9), HaveEach(HavePrefix("ok"))))
	})

	It("fails for a rollout that is stuck, and for a controller that only looks ready", func(ctx context.Context) {
		setPods(ctx, "image-builder", 2)
		Eventually(running["job-task-runner"].Kill()).Should(gexec.Exit())
		session := test(ctx, "--timeout=8s")
		Expect(session.ExitCode()).To(Equal(1))
		Expect(session.Out).To(gbytes.Say("FAIL image-builder: the Deployment quartet-image-builder wants 1 pods and has 2"))
		Expect(session.Out).To(gbytes.Say("ok   job-task-runner: Deployment"))
		Expect(session.Out).To(gbytes.Say("FAIL job-task-runner: it did not answer TaskWorkload " + watched + "/quartet-test-"))
	})

	It("passes without the controllers that are left out", func(ctx context.Context) {
		Expect(test(ctx, "--controllers=controllers,statefulset-runner").ExitCode()).To(BeZero())
	})

	It("fails for a kind that is not served", func(ctx context.Context) {
		crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "releases.quartet.dev"}}
		serve := func(served bool) {
			Eventually(Update(crd, func() { crd.Spec.Versions[0].Served = served })).Should(Succeed())
			Eventually(func() bool { return cluster.List(context.Background(), &v1alpha1.ReleaseList{}) == nil }).Should(Equal(served))
		}
		serve(false)
		DeferCleanup(serve, true)
		Eventually(test).WithArguments(ctx, "--controllers=statefulset-runner", "--timeout=1s").
			Should(And(gexec.Exit(1), gbytes.Say("FAIL CRDs: the API server does not serve Release")))
	})
})
