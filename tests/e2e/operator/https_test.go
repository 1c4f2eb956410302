package operator_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/docs"
	"quartet.dev/tests/internal/installation"
	"quartet.dev/tests/internal/match"
	"quartet.dev/tests/internal/project"
)

// followRoutesManual runs the commands under a heading of docs/routes.md.
func followRoutesManual(heading string, variables ...string) {
	GinkgoHelper()
	shell := exec.Command("sh", "-euc", docs.Commands("routes.md", heading))
	shell.Env = append(append(os.Environ(), "ISSUER="+privateCA), variables...)
	project.MustRun(shell)
}

var _ = Describe("HTTPS", Label("routes"), Serial, Ordered, ContinueOnFailure, func() {
	const (
		wildcard = "*.apps.example.com"
		ownHost  = "shop.example.com"
		domain   = "domain: apps.example.com\nhostTemplate: '{app}--{namespace}.{domain}'\nhttpsRedirect: true\n"
	)
	var (
		visitor browser
		// first and second have default hosts, in two namespaces. shop has its own.
		first, second, shop *v1alpha1.App
		instances           []string
	)
	plain := func(host string) string { return "http://" + host + ":" + os.Getenv("GATEWAY_PORT") }
	secure := func(host string) string { return "https://" + host + ":" + os.Getenv("GATEWAY_TLS_PORT") }
	defaultHost := func(app *v1alpha1.App) string { return app.Name + "--" + app.Namespace + ".apps.example.com" }
	list := func(kind, field string) (values []string) {
		GinkgoHelper()
		for _, namespace := range []string{first.Namespace, second.Namespace} {
			out, err := k8s.Kubectl(namespace, "get", kind, "--output=jsonpath={.items[*].metadata."+field+"}")
			Expect(err).NotTo(HaveOccurred())
			values = append(values, strings.Fields(out)...)
		}
		return values
	}
	expectHTTPS := func(ctx context.Context, app *v1alpha1.App, host, certificate string) {
		GinkgoHelper()
		Eventually(Object(app)).Should(And(match.BeReady(), HaveField("Status.URL", secure(host)),
			HaveField("Status.Conditions", ContainElement(HaveField("Reason", string(v1alpha1.ReasonRouted))))))
		Eventually(ctx, visitor.get).WithArguments(plain(host) + "/a%20b/c?d=e&f").Should(Equal(page{
			Status: http.StatusOK, Body: "https HTTP/1.1 GET /a%20b/c?d=e&f ", Redirects: []int{http.StatusMovedPermanently}, Names: []string{certificate},
		}))
	}
	keepThePost := And(HaveField("Body", "https HTTP/1.1 POST /order tea"), HaveField("Redirects", ConsistOf(http.StatusPermanentRedirect)))

	BeforeAll(func(ctx context.Context) {
		first, second = deployEcho(ctx, k8s.Namespace(ctx), "site", ""), deployEcho(ctx, k8s.Namespace(ctx), "site", "")
		shop = deployEcho(ctx, first.Namespace, "shop", "routes: [{host: "+ownHost+"}]")
		visitor = browser{startCertManager(ctx)}
		for _, app := range []*v1alpha1.App{first, second, shop} {
			Eventually(Object(app)).Should(match.BeReady())
		}
		instances = list("pods", "uid")
	})

	It("works on a Gateway, with the listeners that the manual adds", func(ctx context.Context) {
		gateway := &gatewayv1.Gateway{ObjectMeta: metav1.ObjectMeta{Namespace: "gateway", Name: "local"}}
		Expect(Get(gateway)()).To(Succeed())
		original := gateway.DeepCopy()
		DeferCleanup(func() {
			Eventually(Update(gateway, func() { gateway.Spec, gateway.Annotations = original.Spec, original.Annotations })).Should(Succeed())
			// They would hold certificates of this run's CA in the next.
			Expect(k8s.Kubectl(gateway.Namespace, "delete", "--ignore-not-found", "certificate/apps-tls", "certificate/shop-tls",
				"secret/apps-tls", "secret/shop-tls")).Error().To(Succeed())
		})
		listen := func(name, host string) {
			followRoutesManual("Certificates on a Gateway", "GATEWAY="+gateway.Name, "GATEWAY_NAMESPACE="+gateway.Namespace,
				"NAME="+name, "HOST="+host, "PORT="+os.Getenv("GATEWAY_TLS_PORT"))
		}

		listen("apps", wildcard)
		installation.Change(ctx, k8s, domain)
		expectHTTPS(ctx, first, defaultHost(first), wildcard)
		expectHTTPS(ctx, second, defaultHost(second), wildcard)
		// Traefik 3.7.1 takes a rule with 308, and then answers 404 for it.
		Expect(visitor.send(ctx, http.MethodPost, plain(defaultHost(first))+"/order", "tea")).To(Or(keepThePost, HaveField("Status", http.StatusNotFound)))

		By("leaving a host on HTTP until it has a listener")
		Expect(visitor.get(ctx, plain(ownHost))).To(Equal(page{Status: http.StatusOK, Body: "http HTTP/1.1 GET / "}))
		listen("shop", ownHost)
		expectHTTPS(ctx, shop, ownHost, ownHost)

		By("letting an ACME challenge through, on a route like cert-manager's")
		Expect(k8s.ApplyYAML(shop.Namespace, fmt.Sprintf(`
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: solver, labels: {acme.cert-manager.io/http01-solver: "true"}}
spec:
  parentRefs: [{namespace: gateway, name: local, sectionName: web}]
  hostnames: [%s]
  rules: [{matches: [{path: {type: Exact, value: /.well-known/acme-challenge/token}}], backendRefs: [{name: site, port: 80}]}]`, ownHost))).To(Succeed())
		DeferCleanup(func() { Expect(k8s.Kubectl(shop.Namespace, "delete", "httproute/solver")).Error().To(Succeed()) })
		Eventually(ctx, visitor.get).WithArguments(plain(ownHost) + "/.well-known/acme-challenge/token").Should(HaveField("Body", HavePrefix("http ")))
		Expect(list("pods", "uid")).To(Equal(instances))
	})

	It("works with Ingress, with one wildcard and a certificate for each other host", func(ctx context.Context) {
		followRoutesManual("Certificates with Ingress", "CLASS=traefik", "CLASS_NAMESPACE="+k8s.Namespace(ctx), "HOST="+wildcard)
		installation.Change(ctx, k8s, domain+fmt.Sprintf(`
gateway: {name: ""}
ingress:
  className: traefik
  defaultCertificate: true
  clusterIssuer: %s
  redirectAnnotations: {traefik.ingress.kubernetes.io/router.middlewares: https@file}
  httpPort: %s
  httpsPort: %s`, privateCA, os.Getenv("GATEWAY_PORT"), os.Getenv("GATEWAY_TLS_PORT")))
		Eventually(list).WithArguments("httproutes", "name").Should(BeEmpty())

		expectHTTPS(ctx, first, defaultHost(first), wildcard)
		expectHTTPS(ctx, second, defaultHost(second), wildcard)
		expectHTTPS(ctx, shop, ownHost, ownHost)
		Expect(visitor.send(ctx, http.MethodPost, plain(ownHost)+"/order", "tea")).To(keepThePost)
		Expect(list("secrets", "name")).To(ConsistOf(HavePrefix("shop-")), "no tenant has the wildcard's key")
		Expect(list("pods", "uid")).To(Equal(instances))

		By("reaching an H2C process with HTTP/2 once it has the annotation that the manual names")
		api := deployEcho(ctx, first.Namespace, "api", "processes: {web: {appProtocol: H2C}}")
		Eventually(ctx, visitor.get).WithArguments(secure(defaultHost(api))).Should(HaveField("Body", ContainSubstring("HTTP/1.1")))
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: api.Namespace, Name: api.Name}}
		Eventually(Update(service, func() {
			metav1.SetMetaDataAnnotation(&service.ObjectMeta, "traefik.ingress.kubernetes.io/service.serversscheme", "h2c")
		})).Should(Succeed())
		Eventually(ctx, visitor.get).WithArguments(secure(defaultHost(api))).Should(HaveField("Body", ContainSubstring("HTTP/2.0")))
	})

	It("leaves no Ingress once the Gateway is back", func(ctx context.Context) {
		Eventually(list).WithArguments("ingresses", "name").Should(BeEmpty())
		Eventually(ctx, visitor.get).WithArguments(plain(ownHost)).Should(Equal(page{Status: http.StatusOK, Body: "http HTTP/1.1 GET / "}))
	})
})
