package bench_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	dto "github.com/prometheus/client_model/go"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"quartet.dev/tests/internal/metric"
)

// rest is how long the controllers are left alone before their memory is read.
const rest = 30 * time.Second

type size float64

const mebibyte size = 1 << 20

func (s size) String() string { return fmt.Sprintf("%.1f MiB", float64(s/mebibyte)) }

// usage is a container's, as its kubelet reports it. The peak and the CPU time are since it started.
type usage struct {
	container                   string
	anonymous, workingSet, peak size
	request, limit              size
	cpu                         time.Duration
}

type usages []usage

func (all usages) total() usage {
	sum := usage{container: "all"}
	for _, u := range all {
		sum.anonymous += u.anonymous
		sum.workingSet += u.workingSet
		sum.peak += u.peak
		sum.request += u.request
		sum.limit += u.limit
		sum.cpu += u.cpu
	}
	return sum
}

// fullest returns the container that uses most of something.
func (all usages) fullest(share func(usage) float64) usage {
	fullest := all[0]
	for _, u := range all {
		if share(u) > share(fullest) {
			fullest = u
		}
	}
	return fullest
}

// measure reads each controller's usage after a rest, and records it under the name of a load.
func measure(ctx context.Context, load string) usages {
	GinkgoHelper()
	after := time.Now().Add(rest)
	pods, err := controllerPods(ctx)
	Expect(err).NotTo(HaveOccurred())
	Expect(pods).NotTo(BeEmpty())
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })

	var all usages
	for _, pod := range pods {
		u := usageAfter(ctx, pod, after)
		all = append(all, u)
		footprint.add(load, u.container, u.anonymous.String(), u.workingSet.String(), u.peak.String(), orNone(u.request), orNone(u.limit), seconds(u.cpu))
	}
	Expect(controllerPods(ctx)).To(HaveEach(HaveField("Status.ContainerStatuses", ConsistOf(HaveField("RestartCount", BeZero())))))
	return all
}

func orNone(s size) string {
	if s == 0 {
		return "none"
	}
	return fmt.Sprintf("%.0f MiB", float64(s/mebibyte))
}

// usageAfter waits for a sample that is recent enough. A kubelet takes one every 10 to 20 seconds.
func usageAfter(ctx context.Context, pod corev1.Pod, after time.Time) usage {
	GinkgoHelper()
	container := pod.Spec.Containers[0]
	u := usage{
		container: container.Name,
		request:   size(container.Resources.Requests.Memory().Value()),
		limit:     size(container.Resources.Limits.Memory().Value()),
	}
	Eventually(ctx, func(g Gomega) {
		metrics, err := scrape(ctx, "/api/v1/nodes/"+pod.Spec.NodeName+"/proxy/metrics/cadvisor")
		g.Expect(err).NotTo(HaveOccurred())
		sample := func(name string) *dto.Metric {
			found := metrics.Series(name, labels.Set{"pod": pod.Name, "container": container.Name})
			g.Expect(found).To(HaveLen(1), name)
			g.Expect(time.UnixMilli(found[0].GetTimestampMs())).To(BeTemporally(">", after))
			return found[0]
		}
		u.anonymous = size(sample("container_memory_rss").GetGauge().GetValue())
		u.workingSet = size(sample("container_memory_working_set_bytes").GetGauge().GetValue())
		u.peak = size(sample("container_memory_max_usage_bytes").GetGauge().GetValue())
		u.cpu = time.Duration(sample("container_cpu_usage_seconds_total").GetCounter().GetValue() * float64(time.Second))
	}).WithTimeout(5 * time.Minute).WithPolling(3 * time.Second).Should(Succeed())
	return u
}

func scrape(ctx context.Context, path string) (metric.Families, error) {
	text, err := k8s.Clientset.RESTClient().Get().AbsPath(path).DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	return metric.Parse(text)
}
