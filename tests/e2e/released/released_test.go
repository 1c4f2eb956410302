package released_test

import (
	"context"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/helm"
	"quartet.dev/tests/internal/match"
	"quartet.dev/tests/internal/plugin"
)

// Each spec starts from what the one before it left.
var _ = Describe("An upgrade from the released version", Serial, Ordered, func() {
	var (
		operator *helm.Client
		current  version
		// dev keeps the released plugin throughout.
		dev      *plugin.Shell
		requests []traffic

		before struct {
			inventory    inventory
			instances    []map[string]corev1.PodSpec
			scheduledRun corev1.PodSpec
		}
	)

	BeforeAll(func(ctx context.Context) {
		By("building both versions")
		released := build(ctx, releasedCheckout(ctx))
		releasedPlugin := released.buildPlugin(ctx)
		current = build(ctx, thisCheckout())

		By("installing the released one")
		operator = emptyCluster(ctx)
		Expect(operator.Install(ctx, released.chart(), released.values(ctx))).Error().To(Succeed())
		released.expectInstalled(ctx)

		By("putting it to use")
		namespace = k8s.Namespace(ctx)
		dev = plugin.NewShell("shop", os.Getenv("KUBECONFIG"), releasedPlugin, "--namespace", namespace)
		settleIn(ctx, dev)
		expectAnswers(ctx)
		requests = []traffic{
			k8s.StartTraffic(ctx, namespace, "shop"),
			startGatewayTraffic(ctx, "http://catalog."+namespace+".example/"),
		}

		var err error
		before.scheduledRun = nextScheduledRun(ctx)
		before.instances, err = shopInstances(ctx)
		Expect(before.instances, err).To(HaveEach(HaveLen(1)))
		before.inventory, err = takeInventory(ctx)
		Expect(before.inventory, err).To(And(HaveKey("Release/pinned-3"), HaveKey("Task/shop-release-1")))
	})

	AfterEach(func(ctx context.Context) { expectNoFailure(ctx, requests...) })

	It("builds nothing, releases nothing, runs no command and replaces no instance", func(ctx context.Context) {
		Expect(operator.Upgrade(ctx, current.chart(), current.values(ctx, `admissionPolicy: {enabled: true}`), helm.GivenValues)).Error().To(Succeed())
		current.expectInstalled(ctx)

		// Until an App's generation changes, its status cannot show that the new core has seen it.
		By("changing each App in a way that needs no release")
		for _, name := range append([]string{"broken"}, readyApps...) {
			patch(name, `{"spec": {"schedules": {"rare": {"cron": "@every 1000h", "command": "true"}}}}`)
		}
		expectSettled()

		Consistently(ctx, takeInventory).Within(10 * time.Second).ProbeEvery(time.Second).Should(BeComparableTo(before.inventory))
		expectAnswers(ctx)
	})

	It("goes on with a schedule, in the same kind of pod", func(ctx context.Context) {
		Expect(nextScheduledRun(ctx)).To(BeComparableTo(before.scheduledRun))
		Expect(takeInventory(ctx)).To(BeComparableTo(before.inventory))
	})

	It("finishes a task that was running, with each step run once", func(ctx context.Context) {
		held, err := k8s.Pods(ctx, namespace, heldStep)
		Expect(held, err).To(HaveLen(1))
		// In the background, since the container's end would otherwise cut the exec short.
		Expect(k8s.Kubectl(namespace, "exec", held[0].Name, "--", "sh", "-c", "(sleep 1; touch /tmp/proceed) >/dev/null 2>&1 &")).Error().To(Succeed())

		Eventually(Object(task("long"))).Should(match.HaveSucceeded())
		Expect(k8s.Kubectl(namespace, "logs", "--selector=quartet.dev/task=long,quartet.dev/step=last")).To(Equal("first\nheld\nlast"))
	})

	It("adds an instance like those that the released version made", func(ctx context.Context) {
		Expect(dev.Must("scale", "catalog", "web=3").Out).To(ContainSubstring("3 instances of web"))
		specs, err := podSpecs(ctx, map[string]string{v1alpha1.LabelApp: "catalog", v1alpha1.LabelProcess: "web"})
		Expect(specs, err).To(HaveLen(3))
		old, added := specs["catalog-web-0"], specs["catalog-web-2"]
		old.Hostname = "catalog-web-2"
		Expect(added).To(BeComparableTo(old))
	})

	Describe("leaves the released plugin able to", func() {
		It("push an unchanged folder, which makes no release", func() {
			Expect(dev.Must("push").Out).To(ContainSubstring("shop is running release 1."))
		})

		It("push a change, whose release alone has the new template version", func(ctx context.Context) {
			dev.Write("www/index.html", "two\n")
			Expect(dev.Must("push")).To(And(
				HaveField("Err", ContainSubstring("migrated to release 2")),
				HaveField("Out", ContainSubstring("shop is running release 2.")),
			))
			Eventually(ctx, k8s.Answer).WithArguments(namespace, "shop", "/").Should(Equal("two\n"))

			var releases v1alpha1.ReleaseList
			Expect(k8s.List(ctx, &releases, client.InNamespace(namespace))).To(Succeed())
			versioned := map[string]v1alpha1.TemplateVersion{}
			for _, release := range releases.Items {
				if release.Spec.TemplateVersion != 0 {
					versioned[release.Name] = release.Spec.TemplateVersion
				}
			}
			Expect(versioned).To(Equal(map[string]v1alpha1.TemplateVersion{"shop-2": v1alpha1.TemplateV1}))
		})

		It("see a push fail, and why", func() {
			By("failing in the release command")
			dev.Write("migrate", "#!/bin/sh\necho the table is locked; exit 1\n")
			Expect(dev.Fail("push")).To(MatchRegexp(`(?s)the table is locked.*ReleaseCommandFailed`))

			By("crashing")
			dev.Write("migrate", "#!/bin/sh\n")
			dev.Write("start", "#!/bin/sh\necho no such table: orders; exit 3\n")
			Expect(dev.Fail("push")).To(MatchRegexp(`exited with code 3: no such table: orders\nRelease 2 is still serving`))
		})

		It("roll back to the last release that served, and then to the pods from before the upgrade", func(ctx context.Context) {
			Expect(dev.Must("rollback", "shop").Out).To(ContainSubstring("shop is running release 2."))
			Expect(dev.Must("rollback", "shop").Out).To(ContainSubstring("shop is running release 1."))
			Eventually(ctx, shopInstances).Should(BeComparableTo(before.instances))
			expectAnswers(ctx)
		})
	})

	It("rebases an App that the released version built, with no release command and the same kind of pod", func(ctx context.Context) {
		Expect(k8s.Kubectl(namespace, "quartet", "rebase", "patched")).To(ContainSubstring("patched is running release 2"))
		Eventually(ctx, k8s.Answer).WithArguments(namespace, "patched", "/").Should(Equal("new base"))

		Expect(takeInventory(ctx)).To(And(HaveKey("Task/patched-release-1"), Not(HaveKey("Task/patched-release-2"))))
		rebased := &v1alpha1.Release{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "patched-2"}}
		Expect(Object(rebased)()).To(HaveField("Spec.TemplateVersion", v1alpha1.TemplateV0))
	})
})
