package statefulsetrunner_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/match"
	"quartet.dev/tests/internal/metric"
)

func beStalled() types.GomegaMatcher {
	return HaveField("Status.Conditions", ContainElement(HaveField("Type", v1alpha1.ConditionStalled)))
}

func timedRollouts() uint64 {
	GinkgoHelper()
	series := metric.Gather().Series("quartet_statefulset_runner_rollout_duration_seconds", nil)
	Expect(series).To(HaveLen(1))
	return series[0].GetHistogram().GetSampleCount()
}

var _ = Describe("The status", func() {
	It("is Ready only for a generation that is rolled out, and times the rollout", func(ctx context.Context) {
		before := timedRollouts()
		workload.Spec.Release = 4
		createReady(ctx)
		Expect(workload.Status.Instances).To(HaveExactElements(
			v1alpha1.Instance{Pod: "web-0", Node: "node1", Release: 4, State: v1alpha1.InstanceReady}))
		Eventually(timedRollouts).Should(Equal(before + 1))

		Eventually(Update(workload, func() { workload.Spec.Release = 5 })).Should(Succeed())
		Eventually(Object(workload)).Should(match.Report(v1alpha1.ReasonRollingOut, "0 of 1"))
		Expect(workload.Status.InstanceCounts).To(Equal(v1alpha1.InstanceCounts{Replicas: 1, ReadyReplicas: 1}))
		observeSet("two")
		Eventually(Object(set)).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(2))))
		Expect(timedRollouts()).To(Equal(before + 1))
	})

	It("is Stalled after the deadline, with no event to prompt it, and recovers", func(ctx context.Context) {
		runner.Stop()
		startRunner(2 * time.Second)
		create(ctx)
		Eventually(Object(workload)).Should(And(match.Report(v1alpha1.ReasonProgressDeadlineExceeded, "no progress for 2s"), beStalled()))

		addPod(ctx, ready())
		awaitReady()
		Expect(workload).NotTo(beStalled())
	})

	It("finds a cause that only an event holds", func(ctx context.Context) {
		create(ctx)
		pod := addPod(ctx, corev1.PodStatus{})
		observeSet("one")
		Eventually(Object(workload)).Should(match.Report(v1alpha1.ReasonRollingOut, "web-0 is being set up"))
		Expect(cluster.Create(ctx, &corev1.Event{
			ObjectMeta:     named("mount"),
			InvolvedObject: corev1.ObjectReference{Namespace: namespace, Name: pod.Name, UID: pod.UID},
			Reason:         "FailedMount",
			Message:        `MountVolume.SetUp failed for volume "binding-db" : secret "db" not found`,
		})).To(Succeed())
		Eventually(Object(workload)).Should(match.Report(v1alpha1.ReasonMissingConfig, `secret "db" not found`))
	})

	It("reads events at a bounded rate when many workloads wait at once, and in the end for each", func(ctx context.Context) {
		const waiting, atOnce, perSecond = 70, 50, 5
		reads := func() int {
			return len(slices.DeleteFunc(runner.Requests(namespace), func(request string) bool { return request != "GET events" }))
		}
		for i := range waiting {
			other := &v1alpha1.AppWorkload{ObjectMeta: named(fmt.Sprint("web-", i)), Spec: workload.Spec}
			Expect(cluster.Create(ctx, other)).To(Succeed())
		}
		var sets appsv1.StatefulSetList
		Eventually(ObjectList(&sets, client.InNamespace(namespace))).Should(HaveField("Items", HaveLen(waiting)))
		for i := range sets.Items {
			set = &sets.Items[i]
			observeSet("one")
			Expect(cluster.Create(ctx, &corev1.Event{
				ObjectMeta:     named(set.Name),
				InvolvedObject: corev1.ObjectReference{Namespace: namespace, Name: set.Name, UID: set.UID},
				Reason:         "FailedCreate",
				Message:        "create Pod " + set.Name + "-0 in StatefulSet failed error: exceeded quota",
			})).To(Succeed())
		}
		start, before := time.Now(), reads()

		Eventually(ObjectList(&v1alpha1.AppWorkloadList{}, client.InNamespace(namespace))).WithTimeout(2 * time.Minute).WithPolling(time.Second).
			Should(HaveField("Items", HaveEach(HaveField("Status.Conditions", ContainElement(HaveField("Message", "exceeded quota"))))))
		Expect(reads() - before).To(BeNumerically("<=", atOnce+perSecond*(time.Since(start).Seconds()+1)))
	})

	It("names a field that the API server rejects, while the last template goes on scaling", func(ctx context.Context) {
		createReady(ctx)
		Eventually(Update(workload, func() {
			workload.Spec.Placement.Tolerations = []corev1.Toleration{{Key: "spot", Operator: "Maybe"}}
			workload.Spec.Replicas = new(int32(2))
		})).Should(Succeed())
		Eventually(Object(workload)).Should(And(match.Report(v1alpha1.ReasonInvalidSpec, "tolerations[0].operator"), beStalled()))
		Expect(Object(set)()).To(And(
			HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(2))), HaveField("Spec.Template.Spec.Tolerations", BeEmpty())))
	})
})
