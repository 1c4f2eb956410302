package build

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"quartet.dev/image-builder/internal/bases"
	"quartet.dev/image-builder/internal/jobs"
	"quartet.dev/model/v1alpha1"
)

func baseUpdate(number int) *v1alpha1.Build {
	build := numbered(number)
	build.Spec.BaseUpdate = &v1alpha1.BaseUpdate{}
	return build
}

var _ = Describe("A Build that succeeded on a base", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld("source: {git: {url: shop, pollInterval: 1000h}}")
		w.settings.BaseCheckInterval = 10 * time.Hour
		ended(w.build, v1alpha1.PhaseSucceeded).Status.Bases = []v1alpha1.Base{{Name: "r.example/base:1", Digest: digest}}
	})

	It("is first checked after an interval and its jitter, and then when the result says", func() {
		first := noon.Add(11*time.Hour + time.Second)
		Expect(w.reconcile().jobKinds()).To(BeEmpty())
		Expect(w.last.requeueAt).To(Equal(first))
		Expect(w.wait(first.Sub(noon)).jobKinds()).To(HaveExactElements(checkBases))

		before := w.build.Status
		w.jobs.bases = jobs.Result[bases.Result]{Done: true, Value: bases.Result{Bases: before.Bases, Next: first.Add(time.Hour)}}
		Expect(w.reconcile().build.Status).To(Equal(before))
		Expect(w.last.requeueAt).To(Equal(first.Add(time.Hour)))
		Expect(w.wait(time.Hour).jobKinds()).To(BeEmpty(), "so that the job is forgotten")
		Expect(w.last.requeueAt).To(Equal(w.now))
	})

	It("is checked within a minute of a restart", func() {
		w.settings.started = noon.Add(100 * time.Hour)
		Expect(w.wait(100 * time.Hour).jobKinds()).To(BeEmpty())
		Expect(w.wait(time.Minute).jobKinds()).To(HaveExactElements(checkBases))
	})

	It("is checked at the same time as the others on that base, and not as those on another", func() {
		w.settings.started = noon.Add(100 * time.Hour)
		other := w.build.DeepCopy()
		other.UID = "other"
		Expect(firstCheck(other, w.settings)).To(Equal(firstCheck(w.build, w.settings)))
		other.Status.Bases[0].Name = "r.example/other:1"
		Expect(firstCheck(other, w.settings)).NotTo(Equal(firstCheck(w.build, w.settings)))
	})

	It("comes behind developers' Builds in the work queue, as its update does, unless a restart waits for it", func() {
		developers := priorityOf(numbered(6))
		Expect(priorityOf(w.build)).To(BeNumerically("<", developers))
		Expect(priorityOf(baseUpdate(6))).To(BeNumerically("<", developers))
		w.build.Annotations = map[string]string{v1alpha1.AnnotationCheckImage: "now"}
		Expect(priorityOf(w.build)).To(Equal(developers))
	})

	It("goes on polling git while a base update is under way", func() {
		w.others = []v1alpha1.Build{*baseUpdate(6)}
		Expect(w.wait(1000 * time.Hour).jobKinds()).To(ContainElement(pollGit))
		ended(&w.others[0], v1alpha1.PhaseFailed)
		Expect(w.reconcile().jobKinds()).To(HaveExactElements(checkBases))
	})

	It("is not pruned for base updates that failed", func() {
		w.others = []v1alpha1.Build{*ended(baseUpdate(6), v1alpha1.PhaseFailed), *ended(baseUpdate(7), v1alpha1.PhaseFailed)}
		Expect(w.reconcile().writes).To(BeEmpty())
		ended(&w.others[1], v1alpha1.PhaseSucceeded)
		Expect(w.reconcile().writes).To(HaveExactElements("delete Build"))
	})
})
