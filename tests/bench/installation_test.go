package bench_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"quartet.dev/tests/internal/cluster"
	"quartet.dev/tests/internal/helm"
	"quartet.dev/tests/internal/installation"
	"quartet.dev/tests/internal/project"
)

// k8s is the current measurement's cluster.
var k8s *cluster.Cluster

// collector is how the chart tunes the garbage collector.
var collector = corev1.EnvVar{Name: "GOGC", Value: "25"}

var sections = []string{"controllers", "imageBuilder", "jobTaskRunner", "statefulsetRunner"}

// newCluster replaces the cluster, so that no measurement pays for the one before. Deleting a load would take longer.
func newCluster(ctx context.Context) {
	GinkgoHelper()
	Expect(os.Getenv("QUARTET_CLUSTER")).NotTo(BeEmpty(), "run these specs with `make bench`")
	script(ctx, "cluster", "down")
	script(ctx, "cluster", "up")
	variables := project.MustRun(exec.CommandContext(ctx, "bash", "-c",
		`exports=$("$0" env) && eval "$exports" && for name in PATH KUBECONFIG ${!REGISTRY@} ${!PRIVATE_REGISTRY@} ${!BUILDKIT_@}; do echo "$name=${!name}"; done`,
		project.Path("scripts", "cluster")))
	for line := range strings.Lines(variables) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		GinkgoT().Setenv(name, value)
	}
	// client-go remembers a certificate authority by its path, which each new cluster has again.
	kubeconfig := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	flat, err := exec.CommandContext(ctx, "kubectl", "config", "view", "--flatten").Output()
	Expect(errors.Join(err, os.WriteFile(kubeconfig, flat, 0o600))).To(Succeed())
	GinkgoT().Setenv("KUBECONFIG", kubeconfig)
	k8s = cluster.Connect()
}

func script(ctx context.Context, name string, args ...string) {
	GinkgoHelper()
	project.MustRun(exec.CommandContext(ctx, project.Path("scripts", name), args...))
}

// routing is where an installation puts Apps' routes. With the zero value they have none.
type routing struct {
	gateway client.ObjectKey
	domain  string
}

// installSplit installs the chart without a Gateway, and without some of its limits.
func installSplit(ctx context.Context, lifted ...corev1.ResourceName) {
	GinkgoHelper()
	install(ctx, routing{}, "", lifted...)
}

// install takes further values as Helm's --set does.
func install(ctx context.Context, routes routing, values string, lifted ...corev1.ResourceName) {
	GinkgoHelper()
	flags := []string{"--set", fmt.Sprintf("gateway.name=%s,gateway.namespace=%s,domain=%s,%s", routes.gateway.Name, routes.gateway.Namespace, routes.domain, values)}
	for _, section := range sections {
		for _, resource := range lifted {
			flags = append(flags, "--set", fmt.Sprintf("%s.resources.limits.%s=null", section, resource))
		}
	}
	script(ctx, "deploy", flags...)
	awaitLeaders(ctx, lifted...)
}

// installMonolith installs it without its CPU limit, and with the split's setting for the garbage collector.
func installMonolith(ctx context.Context, routes routing) {
	GinkgoHelper()
	platform, _ := k8s.Platforms(ctx)
	script(ctx, "images", "--push", "--registry", k8s.Registry.OnHost, "--platforms", string(platform), "--tag", "0.1.0", "./tests/monolith")
	values := helm.Values(fmt.Sprintf(`
image: {registry: %q}
registry: {repository: %q, insecure: true}
gateway: {name: %q, namespace: %q}
domain: %q
controllers: {resources: {limits: {cpu: null}}}`,
		k8s.Registry.Address, k8s.Registry.Image("apps"), routes.gateway.Name, routes.gateway.Namespace, routes.domain))
	Expect(helm.New(os.Getenv("KUBECONFIG")).Install(ctx, helm.Monolith(), values)).Error().To(Succeed())
	Expect(k8s.Kubectl(helm.Namespace, "set", "env", "deployment/quartet-monolith", collector.Name+"="+collector.Value)).Error().To(Succeed())
	awaitLeaders(ctx, corev1.ResourceCPU)
}

// uninstall leaves the CRDs.
func uninstall(ctx context.Context) {
	GinkgoHelper()
	Expect(helm.New(os.Getenv("KUBECONFIG")).Uninstall()).To(Succeed())
	Eventually(ctx, controllerPods).Should(BeEmpty())
}

// restart replaces every controller's pod.
func restart(ctx context.Context) {
	GinkgoHelper()
	Expect(k8s.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(helm.Namespace))).To(Succeed())
	awaitLeaders(ctx)
}

func controllerPods(ctx context.Context) ([]corev1.Pod, error) {
	return installation.Pods(ctx, k8s)
}

// awaitLeaders waits until ready pods hold all four leases, and checks that the pods lack the lifted limits.
func awaitLeaders(ctx context.Context, lifted ...corev1.ResourceName) {
	GinkgoHelper()
	Eventually(ctx, func(g Gomega) {
		var leases coordinationv1.LeaseList
		g.Expect(k8s.List(ctx, &leases, client.InNamespace(helm.Namespace))).To(Succeed())
		g.Expect(leases.Items).To(HaveLen(len(sections)))
		for _, lease := range leases.Items {
			name, _, _ := strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
			var pod corev1.Pod
			g.Expect(k8s.Get(ctx, client.ObjectKey{Namespace: helm.Namespace, Name: name}, &pod)).To(Succeed())
			g.Expect(pod.DeletionTimestamp).To(BeNil())
			g.Expect(pod.Status.ContainerStatuses).To(ConsistOf(HaveField("Ready", true)))
			g.Expect(pod.Spec.Containers[0].Env).To(ContainElement(collector))
			for _, resource := range lifted {
				Expect(pod.Spec.Containers[0].Resources.Limits).NotTo(HaveKey(resource))
			}
		}
	}).Should(Succeed())
}
