package faults_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/match"
)

// The specs share one storm, and the quiet minute that follows it passes while later specs work in other namespaces.
var _ = Describe("Quartet", Serial, Ordered, ContinueOnFailure, func() {
	var (
		team      *team
		untouched corev1.Pod
		settled   []string
		settledAt time.Time
	)
	ledgerPods := func(ctx context.Context) ([]corev1.Pod, error) {
		return k8s.Pods(ctx, team.namespace, map[string]string{v1alpha1.LabelApp: team.ledger.app.Name, v1alpha1.LabelProcess: v1alpha1.WebProcess})
	}

	BeforeAll(func(ctx context.Context) {
		DeferCleanup(func(ctx context.Context) { scale(ctx, 1, controllers...) })
		team = newTeam(ctx)
		Expect(ledgerPods(ctx)).To(ContainElement(Satisfy(ready), &untouched))

		storm, before := newStorm(GinkgoRandomSeed()), restarts(ctx)
		defer func() {
			AddReportEntry(fmt.Sprint("scripts/e2e faults --seed ", GinkgoRandomSeed()), strings.Join(storm.log, "\n"))
		}()
		team.workThrough(ctx, storm)
		for c, count := range restarts(ctx) {
			Expect(count-before[c]).To(BeNumerically(">=", killsEach), "restarts of %s", c)
		}

		Eventually(ctx, team.underWay).Should(BeEmpty())
		settled, settledAt = settle(ctx, team.namespace), time.Now()
		storm.note("settled")
	})

	Context("after kills and outages", func() {
		It("serves each app's last push, with one build and one release for each", func(ctx context.Context) {
			for _, d := range team.developers {
				Expect(d.version).To(BeNumerically(">", 1), "%s was not pushed during the storm", d.app)
				Expect(k8s.Answer(ctx, team.namespace, d.app, "/")).To(Equal(fmt.Sprintln(d.version)))
				app := &v1alpha1.App{ObjectMeta: named(team.namespace, d.app)}
				Expect(Object(app)()).To(And(
					match.BeReady(),
					HaveField("Status.BuildNumber", BeEquivalentTo(d.version)),
					HaveField("Status.LatestRelease", BeEquivalentTo(d.version)),
				))
				if d.strategy == v1alpha1.BuildStrategyPod {
					Expect(k8s.Pods(ctx, team.namespace, map[string]string{v1alpha1.LabelBuild: app.Status.Build})).NotTo(BeEmpty())
				}
			}
		})

		It("has started instances only to roll each release out once", func(ctx context.Context) {
			Expect(ledgerPods(ctx)).To(HaveExactElements(And(
				HaveField("UID", untouched.UID), HaveField("Status.ContainerStatuses", HaveExactElements(HaveField("RestartCount", BeZero()))),
			)))
			var starts []string
			for _, d := range team.developers {
				starts = append(starts, "instance/"+d.app+"/1/0")
				for release := 2; release <= d.version; release++ {
					// Instance 1 is the extra one, which stands in while instance 0 is replaced.
					starts = append(starts, fmt.Sprintf("instance/%s/%d/1", d.app, release), fmt.Sprintf("instance/%s/%d/0", d.app, release))
				}
			}
			Expect(team.ledger.entries(ctx, "instance/")).To(ConsistOf(starts))
		})

		It("has run each step and each release command once", func(ctx context.Context) {
			var migrations []string
			for _, d := range team.developers {
				for release := 1; release <= d.version; release++ {
					migrations = append(migrations, fmt.Sprintf("migration/%s/%d", d.app, release))
				}
			}
			AddReportEntry("ran", fmt.Sprintf("%d release commands and %d steps", len(migrations), len(team.steps)))
			Expect(team.ledger.entries(ctx, "migration/")).To(ConsistOf(migrations))
			Expect(team.ledger.entries(ctx, "step/")).To(And(Not(BeEmpty()), ConsistOf(team.steps)))
		})

		It("has left no orphan, and nothing that an ended task or rollout had no more use for", func(ctx context.Context) {
			objects := inventory(ctx, team.namespace)
			Expect(orphans(objects)).To(BeEmpty())
			Expect(objects).NotTo(HaveKey(HavePrefix("PersistentVolumeClaim/pipeline-")))
			Expect(ObjectList(&batchv1.JobList{}, client.InNamespace(team.namespace))()).To(
				HaveField("Items", HaveEach(HaveField("Status.Succeeded", int32(1)))))

			pods, err := k8s.Pods(ctx, team.namespace, map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy})
			Expect(err).NotTo(HaveOccurred())
			var live []string
			for _, pod := range pods {
				if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
					live = append(live, pod.Name)
				}
			}
			Expect(live).To(ConsistOf("ledger-web-0", "shop-web-0", "blog-web-0", "late-web-0"))
		})
	})

	Context("with controllers coming and going", func() {
		var (
			stopped *v1alpha1.App
			doomed  []string
		)

		BeforeAll(func(ctx context.Context) {
			doomed = []string{k8s.Namespace(ctx), k8s.Namespace(ctx)}
			stopped = prebuilt(doomed[0], "stopped", serve)
			stopped.Spec.Stopped = true
			Expect(k8s.Create(ctx, stopped)).To(Succeed())
			await(append(append(fill(ctx, doomed[0]), fill(ctx, doomed[1])...), errand{stopped, HaveField("Status.Release", int64(1))})...)
		})

		for _, absent := range controllers {
			It("goes on with the other three while "+string(absent)+" is scaled to zero, which then catches up", func(ctx context.Context) {
				scale(ctx, 0, absent)
				waiting := absent.ask(ctx, stopped)
				var others []errand
				for _, c := range controllers {
					if c != absent {
						others = append(others, c.ask(ctx, stopped))
					}
				}
				await(others...)
				Expect(Object(waiting.object)()).NotTo(waiting.done)

				scale(ctx, 1, absent)
				await(waiting)
			})
		}

		It("hands each controller's work to a second replica within 5 s", func(ctx context.Context) {
			scale(ctx, 2, controllers...)
			var errands []errand
			for _, c := range controllers {
				leader := c.awaitLeader(ctx)
				began := time.Now()
				Expect(k8s.Delete(ctx, leader)).To(Succeed())
				lease := c.lease()
				Eventually(Object(lease)).WithPolling(100 * time.Millisecond).Should(
					HaveField("Spec.HolderIdentity", HaveValue(And(Not(BeEmpty()), Not(HavePrefix(leader.Name))))))
				// Only the successor can have seen this.
				errand := c.ask(ctx, stopped)
				Eventually(Object(errand.object)).WithPolling(100 * time.Millisecond).Should(
					HaveField("Status.ObservedGeneration", errand.object.GetGeneration()))
				took := time.Since(began)
				AddReportEntry("hand-over of "+string(c), took.Round(10*time.Millisecond))
				Expect(took).To(BeNumerically("<", 5*time.Second), string(c))
				errands = append(errands, errand)
			}
			await(errands...)
		})

		It("lets a namespace full of running things be deleted", func(ctx context.Context) {
			deleteNamespace(ctx, doomed[0])
		})

		It("has written nothing to what had settled, for a minute and through all of that", func(ctx context.Context) {
			Consistently(ctx, versions).WithArguments(team.namespace).
				WithTimeout(max(time.Second, time.Minute-time.Since(settledAt))).WithPolling(time.Second).Should(ConsistOf(settled))
			AddReportEntry("unchanged", fmt.Sprintf("%d objects for %s", len(settled), time.Since(settledAt).Round(time.Second)))
		})

		It("lets such a namespace be deleted with no controller running", func(ctx context.Context) {
			scale(ctx, 0, controllers...)
			deleteNamespace(ctx, doomed[1])
		})
	})

	It("has failed no request, unless Kubernetes' Services were stale", func(ctx context.Context) {
		pages := map[string][]string{team.ledger.app.Name: {"ledger"}}
		for _, d := range team.developers {
			for version := 1; version <= d.version; version++ {
				pages[d.app] = append(pages[d.app], strconv.Itoa(version))
			}
		}
		for app, traffic := range team.traffic {
			tally, err := traffic.Tally(ctx)
			Expect(err).NotTo(HaveOccurred())
			AddReportEntry("requests to "+app, tally)
			Expect(tally.Failures).To(HaveLen(team.excused[app]), app)
			answered := slices.Collect(maps.Keys(tally.Answers))
			Expect(answered).To(HaveEach(BeElementOf(pages[app])), app)
			// A stale Service can miss a whole version.
			if team.excused[app] == 0 {
				Expect(answered).To(ConsistOf(pages[app]), app)
			}
		}
	})
})

// deleteNamespace returns once the namespace has gone, and the volumes that were made for it.
func deleteNamespace(ctx context.Context, name string) {
	GinkgoHelper()
	volumes, ofNamespace := ObjectList(&corev1.PersistentVolumeList{}), ContainElement(HaveField("Spec.ClaimRef.Namespace", name))
	Expect(volumes()).To(HaveField("Items", ofNamespace))

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	Expect(k8s.Delete(ctx, namespace)).To(Succeed())
	Eventually(Get(namespace)).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	Eventually(volumes).ShouldNot(HaveField("Items", ofNamespace))
}
