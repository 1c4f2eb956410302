package bench_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

var _ = Describe("Prebuilt Apps", Label("apps"), Ordered, func() {
	var (
		plain, split time.Duration
		monolith     size
	)
	measured := func() string { return fmt.Sprintf("%d prebuilt Apps to StatefulSets", *count) }

	BeforeEach(func(ctx context.Context) {
		newCluster(ctx)
		countWrites(ctx)
		simulateNodes(ctx, *count)
	})

	It("by a plain client", func(ctx context.Context) {
		create := floor(ctx, makeApp, appObjects())
		plain = untilStatefulSets(ctx, keys(ctx, "load", *count), create)
	})

	It("by the split", func(ctx context.Context) {
		installSplit(ctx, corev1.ResourceCPU)
		split = untilStatefulSets(ctx, keys(ctx, "load", *count), makeApp)
		judge(measured(), beside(split, plain, "the floor"), "3 times", ratio(split, plain) <= 3)
	})

	It("by the monolith", func(ctx context.Context) {
		installMonolith(ctx)
		load := keys(ctx, "load", *count)
		note(measured()+", monolith", beside(untilStatefulSets(ctx, load, makeApp), split, "the split"))
		awaitApps(ctx, load)
		monolith = measure(ctx, fmt.Sprintf("%d Apps", *count)).total().anonymous
	})

	It("by the split, under its default limits", func(ctx context.Context) {
		installSplit(ctx)
		load := keys(ctx, "load", *count)
		note(measured()+", default limits", beside(untilStatefulSets(ctx, load, makeApp), plain, "the floor"))
		awaitApps(ctx, load)

		running := measure(ctx, fmt.Sprintf("%d Apps", *count))
		anonymous := running.total().anonymous
		judge(fmt.Sprintf("Anonymous memory of the four, with %d running Apps", *count),
			fmt.Sprintf("%s, %.2f times the monolith's %s", anonymous, ratio(anonymous, monolith), monolith),
			"100 MiB, and 1.5 times", anonymous <= 100*mebibyte && ratio(anonymous, monolith) <= 1.5)
		fullest := running.fullest(func(u usage) float64 { return ratio(u.peak, u.limit) })
		judge(fmt.Sprintf("Peak nearest to its limit, with %d Apps", *count),
			fmt.Sprintf("%s: %s of %s", fullest.container, fullest.peak, orNone(fullest.limit)), "under it", fullest.peak < fullest.limit)

		before := writes(ctx)
		note("API writes for each App, until it is Ready", fmt.Sprintf("%.1f", before/float64(len(load))))
		restart(ctx)
		awaitPasses(ctx, len(load))
		measure(ctx, fmt.Sprintf("%d Apps, restarted", *count))
		after := writes(ctx) - before
		judge(fmt.Sprintf("API writes after a restart, with %d settled", *count), fmt.Sprint(after), "0, leases aside", after == 0)
	})
})

// awaitPasses waits until each reconciler that an App keeps busy has made at least so many passes since its pod started.
func awaitPasses(ctx context.Context, passes int) {
	GinkgoHelper()
	reconcilers := []string{"controllers-app", "image-builder-build", "statefulset-runner-appworkload"}
	Eventually(ctx, func(g Gomega) {
		pods, err := controllerPods(ctx)
		g.Expect(err).NotTo(HaveOccurred())
		made := map[string]float64{}
		for _, pod := range pods {
			metrics, err := scrape(ctx, fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:8080/proxy/metrics", pod.Namespace, pod.Name))
			g.Expect(err).NotTo(HaveOccurred())
			for _, name := range reconcilers {
				made[name] += metrics.Total("controller_runtime_reconcile_total", labels.Set{"controller": name})
			}
		}
		g.Expect(made).To(HaveEach(BeNumerically(">=", passes)))
	}).WithPolling(2 * time.Second).Should(Succeed())
}
