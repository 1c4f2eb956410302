package anyspec_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	. "sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/match"
	"quartet.dev/tests/internal/metric"
	"quartet.dev/tests/internal/project"
	"quartet.dev/tests/internal/specgen"
)

var (
	seed    = flag.Uint64("seed", 1, "Which specs to generate. The default is fixed, so that a change is judged on what it changed.")
	perKind = flag.Int("specs", 12, "How many specs of each kind to generate.")
)

// calm is a pause that is shorter than any between a controller's retries, and far longer than one pass.
const calm = 1500 * time.Millisecond

var _ = Describe("Generated specs", Ordered, ContinueOnFailure, Label("generated"), func() {
	// samples are the accepted ones, by namespace.
	samples := map[string]*sample{}
	taken := map[string]int{}

	BeforeAll(func() {
		schemas := project.SpecSchemas()
		for i, kind := range slices.Sorted(maps.Keys(schemas)) {
			generator := specgen.New(*seed, uint64(i), server)
			var made []*sample
			for range *perKind {
				if s := offer(kind, generator.Spec(schemas[kind])); s != nil {
					made, samples[s.namespace] = append(made, s), s
				}
			}
			taken[kind] = len(made)
			// These two can change, and then have children to update.
			if kind == "App" || kind == "AppWorkload" {
				for _, s := range made[:len(made)/2] {
					s.change(generator.Spec(schemas[kind]))
				}
			}
		}
		AddReportEntry("accepted", fmt.Sprint(taken), ReportEntryVisibilityFailureOrVerbose)
	})

	It("are accepted often enough to prove something", func() {
		Expect(taken).To(And(HaveLen(6), HaveEach(BeNumerically(">=", *perKind/4))))
	})

	It("can all be decoded, as an informer must to see any", func() {
		Expect(everything()).NotTo(BeEmpty())
	})

	It("cause no loop of writes", func() {
		busy := maps.Clone(samples)
		counts := map[string]int{}
		Eventually(func() (loops []string) {
			for namespace, s := range busy {
				sent := writes(namespace)
				if before, counted := counts[namespace]; counted && before == len(sent) {
					delete(busy, namespace)
					continue
				}
				counts[namespace] = len(sent)
				loops = append(loops, fmt.Sprintf("%d writes, such as %v, %s", len(sent), sent[max(0, len(sent)-3):], s))
			}
			return loops
		}).WithPolling(calm).WithTimeout(time.Minute).Should(BeEmpty())
	})

	It("cause no loop that writes nothing, even one of a pass a second", func() {
		Expect(passes.take()).To(HaveKey(HaveField("Namespace", BeKeyOf(samples))))
		// Eventually makes its first try at once, which has seen too little.
		since := time.Now()
		Eventually(func(g Gomega) {
			counts, period := passes.take(), time.Since(since)
			since = time.Now()
			g.Expect(period).To(BeNumerically(">=", 4*time.Second))
			maps.DeleteFunc(counts, func(_ subject, count int) bool { return count < 3 })
			g.Expect(counts).To(BeEmpty())
		}).WithPolling(4 * time.Second).WithTimeout(time.Minute).Should(Succeed())
	})

	It("get a condition with a documented reason, and so do their children", func() {
		var documented []OmegaMatcher
		for _, reason := range reasons() {
			if reason != v1alpha1.ReasonWaitingForController {
				documented = append(documented, match.Report(reason))
			}
		}
		Eventually(func(g Gomega) {
			for _, object := range everything() {
				if s := samples[object.GetNamespace()]; s != nil && !heldUp(object) {
					g.Expect(Or(documented...).Match(object)).To(BeTrue(), "%T %s has none, %s", object, object.GetName(), s)
					// image-builder turns a panic in one of its jobs into a message.
					g.Expect(match.Report(v1alpha1.ReasonInterrupted, "panic").Match(object)).To(BeFalse(), "%s", s)
				}
			}
		}).WithPolling(time.Second).Should(Succeed())
	})

	It("get as far as each controller's own children", func() {
		for kind, children := range map[string]client.ObjectList{
			"AppWorkload": &appsv1.StatefulSetList{}, "TaskWorkload": &batchv1.JobList{}, "Build": &corev1.PodList{},
		} {
			Expect(ObjectList(children)()).To(HaveField("Items", ContainElement(HaveField("ObjectMeta.Namespace", BeKeyOf(samples)))), kind)
		}
	})

	It("leave every controller serving others", func() {
		namespace := cluster.Namespace(ctx)
		create(plainApp(namespace))
		create(plainTask(namespace))
		expectChildren(namespace)
	})

	It("cause no panic, and no error that keeps coming back", func() {
		Expect(total("controller_runtime_reconcile_total")).To(BeNumerically(">", len(samples)))
		Expect(total("controller_runtime_reconcile_panics_total")).To(BeZero())
		// The back-off gives an error that lasts ten tries in its first three seconds.
		Expect(total("controller_runtime_reconcile_errors_total")).To(BeNumerically("<", 8))
	})
})

// everything lists all objects of our kinds, through their Go types.
func everything() (all []client.Object) {
	GinkgoHelper()
	for _, list := range []client.ObjectList{
		&v1alpha1.AppList{}, &v1alpha1.BuildList{}, &v1alpha1.ReleaseList{}, &v1alpha1.TaskList{}, &v1alpha1.AppWorkloadList{}, &v1alpha1.TaskWorkloadList{},
	} {
		Expect(cluster.List(ctx, list)).To(Succeed())
		Expect(meta.EachListItem(list, func(item runtime.Object) error {
			all = append(all, item.(client.Object))
			return nil
		})).To(Succeed())
	}
	return all
}

// heldUp reports a Release whose command could not be given its Task. Its App says so, and it has no condition yet.
func heldUp(object client.Object) bool {
	release, is := object.(*v1alpha1.Release)
	if !is || release.Status.Conditions != nil {
		return false
	}
	app := &v1alpha1.App{}
	Expect(cluster.Get(ctx, client.ObjectKey{Namespace: release.Namespace, Name: release.OwnerReferences[0].Name}, app)).To(Succeed())
	health, _ := app.Status.Health()
	return health == v1alpha1.HealthStalled
}

// reasons reads the constants of model, which Go cannot list.
func reasons() (all []v1alpha1.Reason) {
	GinkgoHelper()
	files, err := filepath.Glob(project.Path("model", "v1alpha1", "reasons*.go"))
	Expect(files, err).NotTo(BeEmpty())
	for _, file := range files {
		source, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		for _, constant := range regexp.MustCompile(`Reason = "(\w+)"`).FindAllSubmatch(source, -1) {
			all = append(all, v1alpha1.Reason(constant[1]))
		}
	}
	return all
}

// total adds up a counter over all controllers, which share this process's registry.
func total(counter string) float64 {
	GinkgoHelper()
	families := metric.Gather()
	Expect(families).To(HaveKey(counter))
	return families.Total(counter, nil)
}

// expectChildren waits until a namespace has a StatefulSet and a Job, which takes all four controllers.
func expectChildren(namespace string) {
	GinkgoHelper()
	for _, children := range []client.ObjectList{&appsv1.StatefulSetList{}, &batchv1.JobList{}} {
		Eventually(ObjectList(children, client.InNamespace(namespace))).Should(HaveField("Items", Not(BeEmpty())))
	}
}
