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

var _ = Describe("Prebuilt Apps", Ordered, func() {
	var (
		plain, split time.Duration
		splitMemory  size
	)
	measured := func() string { return fmt.Sprintf("%d prebuilt Apps to StatefulSets", *count) }
	withHistory := func() string { return fmt.Sprintf("%d Apps with routes and histories", *count) }

	BeforeEach(func(ctx context.Context) {
		newCluster(ctx)
		countWrites(ctx)
		simulateNodes(ctx, *count)
	})

	It("by a plain client", Label("apps", "limits"), func(ctx context.Context) {
		create := floor(ctx, makeApp, appObjects())
		plain = untilStatefulSets(ctx, keys(ctx, "load", *count), create)
	})

	It("by the split", Label("apps", "monolith"), func(ctx context.Context) {
		installSplit(ctx, corev1.ResourceCPU)
		load := keys(ctx, "load", *count)
		split = untilStatefulSets(ctx, load, makeApp)
		// The label monolith alone leaves out the floor.
		if plain > 0 {
			judge(measured(), beside(split, plain, "the floor"), "3 times", ratio(split, plain) <= 3)
		}
		awaitApps(ctx, load)
		note("API writes for each App, until it is Ready", fmt.Sprintf("%.1f", writes(ctx)/float64(len(load))))

		withHistories(ctx, load, func(routes routing) { install(ctx, routes, "") })
		running := measure(ctx, withHistory())
		splitMemory = running.total().anonymous
		judge("Anonymous memory of the four, with "+withHistory(), splitMemory.String(), "100 MiB", splitMemory <= 100*mebibyte)
		fullest := running.fullest(func(u usage) float64 { return ratio(u.peak, u.limit) })
		judge("Peak nearest to its limit, with "+withHistory(),
			fmt.Sprintf("%s: %s of %s", fullest.container, fullest.peak, orNone(fullest.limit)), "under it", fullest.peak < fullest.limit)

		before := writes(ctx)
		restart(ctx)
		awaitPasses(ctx, len(load), buildsKept*len(load))
		measure(ctx, withHistory()+", restarted")
		after := writes(ctx) - before
		judge(fmt.Sprintf("API writes after a restart, with %d settled", *count), fmt.Sprint(after), "0, leases aside", after == 0)
	})

	It("by the monolith", Label("monolith"), func(ctx context.Context) {
		installMonolith(ctx, routing{})
		load := keys(ctx, "load", *count)
		note(measured()+", monolith", beside(untilStatefulSets(ctx, load, makeApp), split, "the split"))
		awaitApps(ctx, load)

		withHistories(ctx, load, func(routes routing) { installMonolith(ctx, routes) })
		memory := measure(ctx, withHistory()).total().anonymous
		judge("Anonymous memory of the four, beside the monolith's",
			fmt.Sprintf("%s, %.2f times its %s", splitMemory, ratio(splitMemory, memory), memory), "1.5 times", ratio(splitMemory, memory) <= 1.5)
	})

	It("by the split, under its default limits", Label("limits"), func(ctx context.Context) {
		installSplit(ctx)
		load := keys(ctx, "load", *count)
		note(measured()+", default limits", beside(untilStatefulSets(ctx, load, makeApp), plain, "the floor"))
		awaitApps(ctx, load)
		measure(ctx, fmt.Sprintf("%d Apps", *count))
	})
})

// awaitPasses waits until each reconciler that an App keeps busy has made a pass for each of its objects since its pod started.
func awaitPasses(ctx context.Context, apps, builds int) {
	GinkgoHelper()
	wanted := map[string]int{"controllers-app": apps, "image-builder-build": builds, "statefulset-runner-appworkload": apps}
	Eventually(ctx, func(g Gomega) {
		pods, err := controllerPods(ctx)
		g.Expect(err).NotTo(HaveOccurred())
		made := map[string]float64{}
		for _, pod := range pods {
			metrics, err := scrape(ctx, fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:8080/proxy/metrics", pod.Namespace, pod.Name))
			g.Expect(err).NotTo(HaveOccurred())
			for name := range wanted {
				made[name] += metrics.Total("controller_runtime_reconcile_total", labels.Set{"controller": name})
			}
		}
		for name, passes := range wanted {
			g.Expect(made).To(HaveKeyWithValue(name, BeNumerically(">=", passes)))
		}
	}).WithPolling(2 * time.Second).Should(Succeed())
}
