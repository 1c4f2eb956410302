package build_test

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/helm"
	"quartet.dev/tests/internal/installation"
	"quartet.dev/tests/internal/match"
	"quartet.dev/tests/internal/standin"
)

// proxy runs proxyd, and returns its URL and a function that gives its log.
func (t tenant) proxy() (string, func() (string, error)) {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: t.named("proxy"), Spec: corev1.PodSpec{
		TerminationGracePeriodSeconds: new(int64(1)),
		Containers: []corev1.Container{{
			Name: "proxy",
			Image: standin.Local().OnBusybox("proxy", v1.Config{Entrypoint: []string{"/bin/proxyd"}},
				standin.Layer{"bin/proxyd": standin.Compile("quartet.dev/tests/e2e/build/proxyd")}),
		}},
	}}
	Expect(k8s.Create(t.ctx, pod)).To(Succeed())
	Eventually(Object(pod)).Should(HaveField("Status.Phase", corev1.PodRunning))
	return "http://" + pod.Status.PodIP + ":3128", func() (string, error) { return k8s.Logs(t.ctx, t.namespace, pod.Name, "") }
}

var _ = It("A change to the Flat layout, a mirror and a proxy builds nothing, and the next builds use all three", Serial, func(ctx context.Context) {
	t := baseline(ctx)
	old := t.app("old", t.upload(standin.Layer{"Procfile": standin.Text("web: httpd -f -p $PORT\n")}), layerOn(busybox))
	Eventually(Object(old)).Should(match.BeReady())
	before := old.Status.DeepCopy()

	// No such registry exists, so its images can only come from the mirror.
	const runImage = "registry.invalid/acme/run:latest"
	standin.Local().RunImage("mirror/acme/run", standin.Layer{"etc/run": standin.Text("mirrored")})
	proxy, proxyLog := t.proxy()
	installation.Change(ctx, k8s, fmt.Sprintf(`{registry: {layout: Flat, mirrors: {registry.invalid: %q}}, imageBuilder: {proxy: {http: %q}}}`, k8s.Registry.Image("mirror"), proxy))

	By("building from git with buildpacks, and from uploads of the old layout with a Dockerfile and a layer")
	git := t.gitServer()
	t.secret("git", git.HTTPSecret())
	git.Commit("site", site(`echo "$http_proxy" >proxy.txt`))
	app := t.app("site", v1alpha1.Source{Git: &v1alpha1.GitSource{URL: git.HTTPURL("site"), SecretName: "git"}},
		v1alpha1.BuildOptions{Buildpacks: &v1alpha1.BuildpacksMethod{RunImage: runImage}})
	first := t.nextBuild(app, nil)
	fromDockerfile := t.build("dockerfile", t.upload(standin.Layer{
		"Dockerfile": standin.Text("FROM " + runImage + "\nUSER root\nRUN echo $http_proxy >/proxy.txt\nUSER cnb\n"),
	}), withDockerfile)
	layer := t.build("layer", old.Spec.Source, layerOn(runImage))

	mirrored := HaveKeyWithValue("/etc/run", "mirrored")
	Expect(filesOf(imageOf(first))).To(And(mirrored, HaveKeyWithValue("/workspace/proxy.txt", proxy+"\n")))
	Expect(filesOf(imageOf(fromDockerfile))).To(And(mirrored, HaveKeyWithValue("/proxy.txt", proxy+"\n")))
	Expect(filesOf(imageOf(layer))).To(mirrored)
	Expect(first.Status.Inputs.Builder.RunImage).To(Equal(runImage))
	Expect(layer.Status.Inputs.Base).To(HavePrefix("registry.invalid/acme/run@"))
	Eventually(t.answer(app, "/")).Should(Equal("A site\n"))

	// The lifecycle is not among them: it reaches an insecure registry without a proxy.
	By("finding that the controller and the helper went through the proxy")
	controllers, err := k8s.Pods(ctx, helm.Namespace, map[string]string{"app.kubernetes.io/component": "image-builder"})
	Expect(controllers, err).To(HaveLen(1))
	Expect(proxyLog()).To(And(
		MatchRegexp(` %s:\d+ GET \S+/site.git/info/refs`, regexp.QuoteMeta(controllers[0].Status.PodIP)),
		MatchRegexp(` %s:\d+ GET \S+/v2/mirror/acme/run/manifests/`, regexp.QuoteMeta(controllers[0].Status.PodIP)),
		// The controller makes no such requests.
		MatchRegexp(`POST \S+/site.git/git-upload-pack`),
		MatchRegexp(`PUT \S+_dockerfile/blobs/`),
	))

	By("building again with the cache")
	Eventually(Update(app, func() { app.Spec.Build.Env = []corev1.EnvVar{{Name: "FLAVOR", Value: "mint"}} })).Should(Succeed())
	Expect(filesOf(imageOf(t.nextBuild(app, first)))).To(HaveKeyWithValue(buildCount, "2"))

	By("finding nothing new below the first level, and the old App as it was")
	repositories, err := crane.Catalog(k8s.Registry.OnHost, k8s.Registry.Options()...)
	Expect(err).NotTo(HaveOccurred())
	var own []string
	Expect(repositories).To(ContainElement(ContainSubstring(t.namespace), &own))
	flat, nested := "apps/quartet_"+t.namespace+"_", "apps/"+t.namespace+"/"
	Expect(own).To(ConsistOf(flat+"site", flat+"dockerfile", flat+"layer", nested+"old", nested+"any/source"))
	Expect(Object(old)()).To(And(match.BeReady(), HaveField("Status.Build", before.Build), HaveField("Status.LatestRelease", before.LatestRelease)))
}, SpecTimeout(10*time.Minute))
