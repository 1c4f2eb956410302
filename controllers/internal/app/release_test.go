package app

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"quartet.dev/controllers/internal/config"
	"quartet.dev/model/v1alpha1"
)

var _ = Describe("A Secret, after a failed release command,", func() {
	const bound = "bindings: [{name: db, secretName: db}], "
	var w *world
	// set gives the Secret new contents, as the App and each of its releases see them.
	set := func(digest string) *world {
		w.config = config.State{Digests: map[string]string{"Secret/db": digest}}
		w.releaseConfig = map[int64]config.State{}
		for number := range int64(20) {
			w.releaseConfig[number] = w.config
		}
		return w
	}
	fail := func() { w.reconcile().endTasks(v1alpha1.PhaseFailed) }
	rotate := func(digest string) {
		set(digest)
		fail()
	}
	restarts := func() int64 {
		Expect(w.workload("web").Spec.Release).To(BeEquivalentTo(1))
		return w.workload("web").Generation - 1
	}

	BeforeEach(func() {
		w = newWorld(bound + "releaseCommand: migrate")
		set("first").deploy()
	})

	It("is withheld while it may be the cause", func() {
		rotate("mistyped")
		rotate("mistyped again")
		Expect(restarts()).To(BeZero())
	})

	It("is withheld if it came with the change that failed", func() {
		set("second").setSpec(bound + "releaseCommand: broken")
		fail()
		Expect(restarts()).To(BeZero())
		rotate("third")
		Expect(restarts()).To(BeEquivalentTo(1))
	})

	Context("that had the old contents,", func() {
		BeforeEach(func() {
			w.setSpec(bound + "releaseCommand: broken")
			fail()
		})

		It("reaches the instances at each rotation, once the command has failed again", func() {
			for i, digest := range []string{"second", "third", "fourth", "first"} {
				set(digest).reconcile()
				Expect(restarts()).To(BeEquivalentTo(i))
				fail()
				Expect(w.reconcile().writes).To(BeEmpty())
				Expect(restarts()).To(BeEquivalentTo(i + 1))
			}
			Expect(w.summary()).To(HavePrefix("ReleaseCommandFailed"))
		})

		It("reaches them while the fix is held up", func() {
			w.change(bound + "source: {image: fix}")
			w.builds[1].Status.SetPhase(1, v1alpha1.PhaseFailed, v1alpha1.Cause{Reason: v1alpha1.ReasonStepFailed}, w.now)
			Expect(w.reconcile().writes).To(BeEmpty())
			set("second").reconcile()
			Expect(restarts()).To(BeEquivalentTo(1))
		})

		It("restarts them once, if the App changes before its status tells of that", func() {
			for i, digest := range []string{"second", "first"} {
				stored := set(digest).reconcile().app.Status
				fail()
				Expect(restarts()).To(BeEquivalentTo(i + 1))
				w.app.Status = stored
				Expect(w.change(bound + "releaseCommand: " + digest).writes).NotTo(ContainElement("update AppWorkload shop-web"))
				fail()
			}
		})

		It("is not what a restart changes", func() {
			w.setSpec(bound + "releaseCommand: broken, restartedAt: '2030-03-01T12:00:00Z'")
			fail()
			Expect(restarts()).To(BeZero())
		})

		It("restarts nothing at an upgrade", func() {
			set("second").reconcile()
			for i := range w.releases {
				if spec := &w.releases[i].Spec; spec.Number > 1 {
					spec.TemplateVersion = v1alpha1.TemplateV0
				}
			}
			fail()
			Expect(w.app.Status.LatestRelease).To(BeEquivalentTo(3))
			Expect(restarts()).To(BeZero())
		})
	})
})
