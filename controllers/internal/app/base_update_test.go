package app

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"quartet.dev/controllers/internal/child"
	"quartet.dev/controllers/internal/release"
	"quartet.dev/controllers/internal/wave"
	"quartet.dev/model/v1alpha1"
)

const (
	onLayer   = `source: {archive: shop}, build: {layer: {base: node}}, releaseCommand: migrate`
	automatic = onLayer + `, baseUpdates: Automatic`
	edited    = `, env: [{name: A, value: b}]`
	ownImage  = "shop@sha256:a"
)

// moveBase is image-builder, which finds the tag at a digest, and the scheduler, which has a place free.
func (w *world) moveBase(digest string) *world {
	GinkgoHelper()
	checked, _ := checkedBuild(&w.observed)
	if len(checked.Status.Bases) == 0 {
		checked.Status.Bases = []v1alpha1.Base{{Name: "node", Digest: "first"}}
	}
	checked.Status.Bases[0].LatestDigest, checked.Status.BaseCheck = digest, checked.Annotations[v1alpha1.AnnotationCheckBases]
	return w.takeTurn()
}

// takeTurn reconciles often enough to wait, to be given a place, and to use it.
func (w *world) takeTurn() *world {
	GinkgoHelper()
	w.turn.Granted = true
	return w.reconcile().reconcile().reconcile()
}

// endUpdate ends the newest Build, which is a base update.
func (w *world) endUpdate(phase v1alpha1.Phase, rebased bool) *world {
	GinkgoHelper()
	build := newestBuilds(&w.observed)[0]
	Expect(build.Spec.BaseUpdate).NotTo(BeNil())
	build.Status.SetPhase(1, phase, v1alpha1.Cause{Reason: v1alpha1.Reason(phase), Message: "last words"}, w.now)
	if to := build.Spec.BaseUpdate.Bases[0].To; phase == v1alpha1.PhaseSucceeded {
		build.Status.ImageFacts, build.Status.Rebased, build.Status.Bases = w.image, rebased, []v1alpha1.Base{{Name: "node", Digest: to}}
		build.Status.Image = "shop@" + to
	}
	return w.reconcile()
}

func (w *world) rebase(digest string) *world {
	GinkgoHelper()
	return w.moveBase(digest).endUpdate(v1alpha1.PhaseSucceeded, true)
}

// failTrial fails web, and lets it come up on what it is given instead.
func (w *world) failTrial(reason v1alpha1.Reason) *world {
	GinkgoHelper()
	web := w.workload("web")
	web.Status.Trial = v1alpha1.TrialFailed
	web.Status.SetHealth(web.Generation, v1alpha1.HealthReconciling, v1alpha1.Cause{Reason: reason, Message: "last words"}, w.now)
	return w.reconcile().rollOut()
}

// recordBuilds is image-builder, which prepares each Build for a restore.
func (w *world) recordBuilds() *world {
	for i := range w.builds {
		build := &w.builds[i]
		v1alpha1.SetRecord(&build.ObjectMeta, build.Spec.Digest(), build.Status)
	}
	return w
}

func (w *world) ask(value string) *world {
	GinkgoHelper()
	metav1.SetMetaDataAnnotation(&w.app.ObjectMeta, v1alpha1.AnnotationRebase, value)
	return w.reconcile()
}

// base returns the state of the App's bases as "State: message".
func (w *world) base() string {
	return fmt.Sprint(w.app.Status.BaseUpdate.State, ": ", w.app.Status.BaseUpdate.Message)
}

func (w *world) result() string {
	return fmt.Sprint(w.app.Status.BaseUpdate.Request.Result, ": ", w.app.Status.BaseUpdate.Request.Message)
}

func (w *world) latest() *v1alpha1.Release {
	return release.NewHistory(w.releases).Find(w.latestRelease())
}

var _ = Describe("A moved base", func() {
	It("is only shown, by default", func() {
		w := deployed(onLayer).moveBase("b")
		Expect(w.app.Status.BaseUpdate).To(And(HaveField("State", v1alpha1.BaseAvailable), HaveField("Bases", ConsistOf("node@b"))))
		Expect(w.builds).To(HaveLen(1))
		Expect(w.summary()).To(HavePrefix("Ready"))
	})

	It("is not looked for while that is disabled, which makes no Build and no Release", func() {
		w := deployed(onLayer).moveBase("b").change(onLayer + ", baseUpdates: Disabled")
		Expect(w.writes).To(ConsistOf("annotate Build shop-1"))
		Expect(w.builds[0].Annotations).To(HaveKeyWithValue(v1alpha1.AnnotationIgnoreBases, "true"))
		Expect(w.app.Status.BaseUpdate).To(BeZero())
		Expect(w.change(onLayer).writes).To(ConsistOf("annotate Build shop-1"))
		Expect(w.builds[0].Annotations).To(HaveKeyWithValue(v1alpha1.AnnotationIgnoreBases, "false"))
		Expect(newWorld(onLayer + ", baseUpdates: Disabled").reconcile().builds[0].Annotations).To(HaveKey(v1alpha1.AnnotationIgnoreBases))
	})

	It("is built only once the App's stored status has a place", func() {
		w := deployed(automatic)
		w.builds[0].Status.Bases = []v1alpha1.Base{{Name: "node", Digest: "first", LatestDigest: "b"}}
		Expect(w.reconcile().reconcile().base()).To(Equal("Waiting: "))
		w.turn.Granted = true
		Expect(w.reconcile().writes).To(BeEmpty())
		placed := w.app.DeepCopy()
		Expect(w.reconcile().writes).To(ConsistOf("create Build shop-2"))
		Expect(w.app).To(Equal(placed), "until the Build has a status")
		w.builds[1].Status.Phase = v1alpha1.PhaseRunning
		Expect(w.reconcile().base()).To(Equal("Updating: Build shop-2 makes the image"))
		Expect(w.app.Status.BuildNumber).To(BeEquivalentTo(2))
		Expect(w.summary()).To(HavePrefix("Ready"))
		Expect(w.app.Status.Build).To(Equal("shop-1"))
	})

	It("becomes a Release of nobody's push, with a trial, no command and no new default", func() {
		w := newWorld(automatic)
		w.app.Annotations = map[string]string{v1alpha1.AnnotationPushed: "{}", v1alpha1.AnnotationPushedSource: "shop"}
		w.deploy().settings.ProcessResources = newWorld(`processes: {web: {resources: {limits: {cpu: 1}}}}`).app.Spec.Processes["web"].Resources
		Expect(w.rebase("b").writes).To(ConsistOf("create Release shop-2", "update status Release shop-2", "update AppWorkload shop-web"))
		Expect(w.latest().Annotations).To(BeEmpty())
		Expect(w.latest().Spec.BaseUpdate).To(Equal(&v1alpha1.ReleaseBaseUpdate{Bases: []string{"node@b"}, Rebased: true}))
		Expect(w.workload("web").Spec).To(And(HaveField("Image", "shop@b"), HaveField("Rollout.Held", true), HaveField("Resources", BeZero())))
		Expect(w.rollOut().base()).To(Equal("Updated: "))
		Expect(w.app.Status).To(And(HaveField("Build", "shop-2"), HaveField("BaseUpdate.Trial", v1alpha1.BaseTrialSurge)))
		Expect(w.reconcile().writes).To(BeEmpty())

		By("staying in the next change, which runs the command")
		Expect(w.change(automatic + edited).writes).To(ContainElement("create Task shop-release-3"))
		Expect(w.latest().Spec).To(And(HaveField("Image.Image", "shop@b"), HaveField("BaseUpdate", BeNil())))
		Expect(child.Named(w.tasks, "shop-release-3").Spec.Timeout).To(BeNil())
	})

	It("runs the command after a rebuild, of the same commit", func() {
		w := newWorld(`source: {git: {url: "https://git.test/shop"}}, build: {dockerfile: {}}, releaseCommand: migrate, baseUpdates: Automatic`)
		w.image.Commit = "one"
		Expect(w.deploy().moveBase("b").builds[1].Spec.Commit).To(Equal("one"))
		Expect(w.endUpdate(v1alpha1.PhaseSucceeded, false).writes).To(ContainElement("create Task shop-release-2"))
		Expect(child.Named(w.tasks, "shop-release-2").Spec.Timeout).To(HaveField("Duration", 15*time.Minute))
		Expect(w.endTasks(v1alpha1.PhaseSucceeded).rollOut().base()).To(Equal("Updated: "))
	})

	It("does not keep the next commit from being built when it has failed", func() {
		w := newWorld(`source: {git: {url: "https://git.test/shop", pollInterval: 1m}}, baseUpdates: Automatic`)
		w.image.Commit = "one"
		w.deploy().moveBase("b").endUpdate(v1alpha1.PhaseFailed, false).builds[1].Status.LatestCommit = "two"
		Expect(w.reconcile().builds[2].Spec).To(And(HaveField("Commit", "two"), HaveField("BaseUpdate", BeNil())))
	})

	It("reaches an App that has no instances with no trial", func() {
		w := deployed(automatic + ", processes: {web: {replicas: 0}}").rebase("b").rollOut()
		Expect(w.app.Status.BaseUpdate).To(And(HaveField("State", v1alpha1.BaseUpdated), HaveField("Trial", v1alpha1.BaseTrialNone)))
	})

	It("still counts as tried after a restore", func() {
		before := deployed(automatic).rebase("b").rollOut()
		w := before.recordBuilds().successor()
		w.gets(before.backedUp()...)
		Expect(w.rollOut().app.Status.BaseUpdate).To(And(HaveField("State", v1alpha1.BaseUpdated), HaveField("Trial", v1alpha1.BaseTrialSurge)))
	})

	DescribeTable("leaves an App alone", func(prepare func(*world), why string) {
		w := deployed(automatic)
		prepare(w)
		builds := len(w.builds)
		Expect(w.moveBase("b").base()).To(Equal("Available: " + why))
		Expect(w.builds).To(HaveLen(builds))
	},
		Entry("that is pinned", func(w *world) { w.change(automatic + ", pinnedRelease: 1") }, "the App is pinned to release 1"),
		Entry("that is stopped", func(w *world) { w.change(automatic + ", stopped: true").rollOut() }, "the App is stopped"),
		Entry("whose source is being built", func(w *world) { w.change("source: {archive: next}, baseUpdates: Automatic") }, "the App's newest change has not served"),
		Entry("whose command has failed", func(w *world) { w.change(automatic + edited).endTasks(v1alpha1.PhaseFailed) }, "the App's newest change has not served"),
		Entry("that is rolling out", func(w *world) { w.change(automatic + edited).endTasks(v1alpha1.PhaseSucceeded) }, "the App's newest change has not served"),
		Entry("that is down", func(w *world) { w.workload("web").Status.ReadyReplicas = 0 }, "the App is not ready"),
	)

	It("is refused with the builder's reason", func() {
		w := deployed(automatic)
		w.builds[0].Status.Bases = []v1alpha1.Base{{Name: "node", Digest: "first", Unusable: &v1alpha1.Cause{Message: "another system"}}}
		Expect(w.moveBase("b").base()).To(Equal("Refused: another system"))
		Expect(w.builds).To(HaveLen(1))
	})

	It("starts no trial once it is halted", func() {
		w := deployed(automatic).moveBase("b")
		w.turn = wave.Turn{Halt: "it has failed"}
		Expect(w.endUpdate(v1alpha1.PhaseSucceeded, true).base()).To(Equal("Halted: it has failed"))
		Expect(w.releases).To(HaveLen(1))
	})
})

var _ = Describe("A base update that fails", func() {
	DescribeTable("leaves the App ready and its changes on the old image, until the tag moves again",
		func(fail func(*world), message string, counts bool) {
			w := deployed(automatic)
			fail(w)
			Expect(w.takeTurn().base()).To(And(HavePrefix("Failed: "), ContainSubstring(message)))
			Expect(w.rollOut().summary()).To(Equal("Ready: release 1 runs on 1 instance"))
			Expect(w.app.Status).To(And(HaveField("RolledBackFrom", BeZero()), HaveField("Build", "shop-1")))
			w.refused = nil

			builds := len(w.builds)
			for i := range 4 {
				w.change(fmt.Sprintf(`%s, restartedAt: "2030-01-01T00:00:0%dZ"`, automatic, i)).endTasks(v1alpha1.PhaseSucceeded).rollOut().takeTurn()
				Expect(w.workload("web").Spec).To(And(HaveField("Image", ownImage), HaveField("Release", w.latestRelease())))
			}
			Expect(w.builds).To(HaveLen(builds))
			Expect(w.base()).To(ContainSubstring(message))
			Expect(w.app.Status.BaseUpdate.FailedTrial != nil).To(Equal(counts))

			Expect(w.rebase("c").rollOut().base()).To(Equal("Updated: "))
			Expect(newestBuilds(&w.observed)[0].Spec.BaseUpdate).To(Equal(
				&v1alpha1.BaseUpdate{Image: ownImage, Bases: []v1alpha1.BaseChange{{Name: "node", From: "first", To: "c"}}}))
		},
		Entry("its build", func(w *world) { w.moveBase("b").endUpdate(v1alpha1.PhaseFailed, false) }, "Build shop-2 did not succeed: last words", false),
		Entry("its command", func(w *world) {
			w.moveBase("b").endUpdate(v1alpha1.PhaseSucceeded, false).endTasks(v1alpha1.PhaseFailed)
		}, "release 2 failed: the release command failed", true),
		Entry("its trial, although onFailure is Hold", func(w *world) { w.rebase("b").failTrial(v1alpha1.ReasonExited) }, "was reverted: web: last words", true),
		Entry("for lack of room", func(w *world) { w.rebase("b").failTrial(v1alpha1.ReasonUnschedulable) }, "was reverted", false),
		Entry("its trial, when the earlier Build is pruned", func(w *world) {
			w.rebase("b").failTrial(v1alpha1.ReasonExited).builds = slices.DeleteFunc(w.builds, func(b v1alpha1.Build) bool { return b.Name == "shop-1" })
		}, "was reverted", true),
		Entry("for an image with no web", func(w *world) {
			processes := w.image.Processes
			w.image.Processes = nil
			w.rebase("b").image.Processes = processes
		}, "does not suit the App", false),
		Entry("to create its Build", func(w *world) { w.refused = map[string]bool{"create Build shop-2": true}; w.moveBase("b") }, "was refused", false),
		Entry("to create its Release", func(w *world) { w.refused = map[string]bool{"create Release shop-2": true}; w.rebase("b") }, "was refused", false),
		Entry("to change a workload", func(w *world) {
			w.refused = map[string]bool{"update AppWorkload shop-web": true}
			w.rebase("b")
		}, "was refused", false),
	)

	It("takes a process that does not surge back at its first crash", func() {
		w := deployed(automatic + ", processes: {web: {surge: false}}").rebase("b")
		Expect(w.app.Status.BaseUpdate.Trial).To(Equal(v1alpha1.BaseTrialInPlace))
		w.workload("web").Status.Instances = []v1alpha1.Instance{{Release: 2, State: v1alpha1.InstanceFailing, Cause: because(v1alpha1.ReasonExited, "code 1")}}
		Expect(w.reconcile().workload("web").Spec.Image).To(Equal(ownImage))
		Expect(w.base()).To(HaveSuffix("web: code 1"))
	})

	It("is neither forgotten nor tried again after a restore, and nor is the request for it", func() {
		before := deployed(automatic).ask("1").rebase("b").failTrial(v1alpha1.ReasonExited)
		before.change(automatic + edited).endTasks(v1alpha1.PhaseSucceeded).rollOut()
		w := before.recordBuilds().successor()
		w.gets()
		Expect(w.app.Status.BaseUpdate.FailedTrial).To(HaveField("Bases", ConsistOf("node@b")))
		w.gets(before.backedUp()...)
		Expect(w.rollOut().takeTurn().base()).To(HavePrefix("Failed: release 2 failed and was reverted"))
		Expect(w.app.Status).To(And(HaveField("BuildNumber", BeEquivalentTo(2)), HaveField("LatestRelease", BeEquivalentTo(3))))
		Expect(openRequest(w.app)).To(BeEmpty())
	})

	It("no longer counts once the App serves on that base", func() {
		w := deployed(automatic).rebase("b").failTrial(v1alpha1.ReasonExited).change("source: {archive: mended}")
		w.builds[2].Status = *w.builds[1].Status.DeepCopy()
		w.builds[2].Status.Image = "mended@b"
		Expect(w.reconcile().rollOut().app.Status.BaseUpdate).To(BeZero())
	})

	Context("and is then pinned, and serves after all,", func() {
		var w *world
		pinAndUnpin := func() *world {
			return w.change(automatic + ", pinnedRelease: 2").rollOut().change(automatic).takeTurn()
		}
		BeforeEach(func() {
			w = deployed(automatic).rebase("b").failTrial(v1alpha1.ReasonExited)
			w.settings.ReleaseHistoryLimit = 5
		})

		It("stays in the owner's changes, although a later one was built and has failed", func() {
			w.rebase("c").failTrial(v1alpha1.ReasonExited)
			Expect(pinAndUnpin().latestRelease()).To(BeEquivalentTo(3))
			w.change(automatic + edited).endTasks(v1alpha1.PhaseSucceeded).rollOut().takeTurn()
			Expect(w.latest().Spec).To(And(HaveField("Number", BeEquivalentTo(4)), HaveField("Image.Image", "shop@b")))
			Expect(w.base()).To(HavePrefix("Failed: release 3"))
		})

		DescribeTable("is followed", func(follow func(), image string) {
			follow()
			Expect(w.takeTurn().rollOut().base()).To(Equal("Updated: "))
			Expect(w.workload("web").Spec.Image).To(Equal(image))
		},
			Entry("by the next base", func() { w.rebase("c").failTrial(v1alpha1.ReasonExited); pinAndUnpin().rebase("d") }, "shop@d"),
			Entry("by a failed one, on request", func() { w.rebase("c").failTrial(v1alpha1.ReasonExited); pinAndUnpin().ask("1").rebase("") }, "shop@c"),
			Entry("by one that was being built", func() { w.moveBase("c"); pinAndUnpin().endUpdate(v1alpha1.PhaseSucceeded, true) }, "shop@c"),
		)
	})

	It("never comes back with its code, if the Build of newer code is deleted", func() {
		w := deployed(automatic).rebase("b").failTrial(v1alpha1.ReasonExited)
		w.change("source: {archive: next}, baseUpdates: Automatic").builds[2].Status = *w.builds[0].Status.DeepCopy()
		w.builds[2].Status.Image = "next@first"
		w.reconcile().rollOut().moveBase("c").endUpdate(v1alpha1.PhaseFailed, false)
		w.builds = slices.DeleteFunc(w.builds, func(b v1alpha1.Build) bool { return b.Name == "shop-3" })
		Expect(w.moveBase("d").app.Status.BuildNumber).To(BeEquivalentTo(4))
	})

	It("is forgotten when the tag moves back", func() {
		w := deployed(automatic).rebase("b").failTrial(v1alpha1.ReasonExited).moveBase("first")
		Expect(w.base()).To(Equal(": "))
		Expect(w.builds).To(HaveLen(2))
	})
})

var _ = Describe("A base update under way", func() {
	It("lets a change go first, with the old image and its command, and follows it", func() {
		for _, w := range []*world{deployed(automatic).moveBase("b"), deployed(automatic).rebase("b")} {
			Expect(w.change(automatic + edited).writes).To(ContainElement(HavePrefix("create Task")))
			Expect(w.workload("web").Spec.Image).To(Equal(ownImage))
			Expect(w.latest().Spec.Image.Image).To(Equal(ownImage))
			w.endUpdate(v1alpha1.PhaseSucceeded, true).endTasks(v1alpha1.PhaseSucceeded).rollOut().takeTurn().rollOut()
			Expect(w.workload("web").Spec).To(And(HaveField("Image", "shop@b"), HaveField("Env", ContainElement(HaveField("Name", "A")))))
			Expect(w.builds).To(HaveLen(2))
		}
	})

	It("gives way to a new source", func() {
		w := deployed(automatic).rebase("b").change("source: {archive: next}, baseUpdates: Automatic")
		Expect(child.Named(w.builds, "shop-3").Spec.BaseUpdate).To(BeNil())
		Expect(w.workload("web").Spec.Release).To(BeEquivalentTo(1))
		Expect(w.base()).To(HavePrefix("Available"))
	})

	It("has a change wait for its command, so that two never overlap", func() {
		w := deployed(automatic).moveBase("b").endUpdate(v1alpha1.PhaseSucceeded, false).change(automatic + edited)
		Expect(w.summary()).To(HavePrefix("ReleaseCommandRunning"))
		Expect(w.endTasks(v1alpha1.PhaseSucceeded).writes).To(ContainElement("create Task shop-release-3"))
		Expect(w.workload("web").Spec.Release).To(BeEquivalentTo(1))
	})

	DescribeTable("goes back, and starts its trial again later", func(change string) {
		const two = automatic + ", processes: {web: {}, worker: {}}"
		w := deployed(two).rebase("b")
		w.turn.Granted = false
		Expect(w.change(automatic + change).reconcile().workloads).To(HaveEach(HaveField("Spec.Release", BeEquivalentTo(1))))
		Expect(w.change(two).rollOut().takeTurn().workloads).To(HaveEach(And(HaveField("Spec.Image", "shop@b"), HaveField("Spec.Rollout.Held", true))))
	},
		Entry("for a stop", ", stopped: true, processes: {worker: {}}"),
		Entry("for a pin", ", pinnedRelease: 1, processes: {worker: {}}"),
		Entry("for a process that is scaled to 0", ", processes: {worker: {replicas: 0}}"),
		Entry("for an App that is scaled to 0", ", processes: {web: {replicas: 0}, worker: {replicas: 0}}"),
	)
})

var _ = Describe("A request for a base update", func() {
	It("has the base checked, is carried out once, and does not act on a later move", func() {
		w := deployed(onLayer).ask("1")
		Expect(w.builds[0].Annotations).To(HaveKeyWithValue(v1alpha1.AnnotationCheckBases, "1"))
		Expect(w.result()).To(Equal(": "))
		Expect(w.rebase("b").rollOut().result()).To(Equal("Updated: "))
		Expect(w.moveBase("c").base()).To(Equal("Available: "))
		Expect(w.ask("2").moveBase("").result()).To(Equal("UpToDate: "))
	})

	It("tries a failed base once more, and then no longer counts its failure", func() {
		w := deployed(automatic).rebase("b").failTrial(v1alpha1.ReasonExited)
		w.ask("1").rebase("").failTrial(v1alpha1.ReasonExited).takeTurn()
		Expect(w.result()).To(HavePrefix("Failed: release 3"))
		Expect(w.app.Status.BaseUpdate.FailedTrial.Request).To(Equal("1"))
		Expect(w.builds).To(HaveLen(3))
		Expect(w.ask("2").rebase("").rollOut().result()).To(Equal("Updated: "))
		Expect(w.app.Status.BaseUpdate.FailedTrial).To(BeNil())
	})

	It("reaches an App that is down", func() {
		w := deployed(onLayer)
		w.workload("web").Status.ReadyReplicas = 0
		Expect(w.ask("1").rebase("b").rollOut().result()).To(Equal("Updated: "))
	})

	It("says why it does nothing", func() {
		Expect(deployed("source: {image: shop}").ask("1").result()).To(Equal("Ignored: its image is prebuilt"))
		Expect(deployed(onLayer + ", baseUpdates: Disabled").ask("1").result()).To(Equal("Ignored: baseUpdates is Disabled"))
		Expect(newWorld(onLayer).ask("1").result()).To(Equal("Ignored: it has no image yet"))
		Expect(deployed(onLayer).change(onLayer + ", pinnedRelease: 1").ask("1").moveBase("b").result()).To(Equal("Available: the App is pinned to release 1"))
		Expect(deployed(onLayer).ask("1").wait(baseCheckTimeout).result()).To(HavePrefix("Unknown: its builder has not checked"))
	})
})
