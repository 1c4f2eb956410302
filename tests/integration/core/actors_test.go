package core_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest/komega"

	"quartet.dev/model/v1alpha1"
	"quartet.dev/tests/internal/match"
)

// Objects by name, to read, change or create.

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }

func shop() *v1alpha1.App { return &v1alpha1.App{ObjectMeta: named("shop")} }

func build(number int) *v1alpha1.Build {
	return &v1alpha1.Build{ObjectMeta: named(fmt.Sprint("shop-", number))}
}

func release(number int) *v1alpha1.Release {
	return &v1alpha1.Release{ObjectMeta: named(fmt.Sprint("shop-", number))}
}

func workload(process string) *v1alpha1.AppWorkload {
	return &v1alpha1.AppWorkload{ObjectMeta: named("shop-" + process)}
}

func service(name string) *corev1.Service { return &corev1.Service{ObjectMeta: named(name)} }
func task(name string) *v1alpha1.Task     { return &v1alpha1.Task{ObjectMeta: named(name)} }

func taskWorkload(name string) *v1alpha1.TaskWorkload {
	return &v1alpha1.TaskWorkload{ObjectMeta: named(name)}
}

// Reading.

func eventually(object client.Object) AsyncAssertion {
	return EventuallyWithOffset(1, komega.Object(object))
}

func consistently(object client.Object) AsyncAssertion {
	return ConsistentlyWithOffset(1, komega.Object(object))
}

// await returns an object once it exists.
func await[T client.Object](object T) T {
	GinkgoHelper()
	Eventually(komega.Get(object)).Should(Succeed())
	return object
}

// names polls the names of the namespace's objects of a kind.
func names(list client.ObjectList) func() ([]string, error) {
	return func() (names []string, err error) {
		if err := cluster.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
		err = meta.EachListItem(list, func(item runtime.Object) error {
			names = append(names, item.(client.Object).GetName())
			return nil
		})
		return names, err
	}
}

// events returns core's events in the namespace as "Type Reason: note". The API server has some of its own: it warns of
// a Service that is made while it checks the addresses.
func events() (lines []string, err error) {
	var list eventsv1.EventList
	err = cluster.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{"reportingController": "quartet.dev/controllers"})
	for _, event := range list.Items {
		lines = append(lines, fmt.Sprintf("%s %s: %s", event.Type, event.Reason, event.Note))
	}
	return lines, err
}

func beStalled(reason v1alpha1.Reason, phrases ...string) types.GomegaMatcher {
	return And(match.Report(reason, phrases...), HaveField("Status.Conditions", ContainElement(HaveField("Type", v1alpha1.ConditionStalled))))
}

func beReconciling(reason v1alpha1.Reason, phrases ...string) types.GomegaMatcher {
	return And(match.Report(reason, phrases...), HaveField("Status.Conditions", ContainElement(HaveField("Type", v1alpha1.ConditionReconciling))))
}

func runRelease(number int64) types.GomegaMatcher { return HaveField("Spec.Release", number) }

// The user.

func create(object client.Object) {
	GinkgoHelper()
	Expect(cluster.Create(ctx, object)).To(Succeed())
}

func remove(object client.Object) {
	GinkgoHelper()
	Expect(cluster.Delete(ctx, object)).To(Succeed())
}

// edit changes an object with a patch, as kubectl would.
func edit[T client.Object](object T, change func(T)) T {
	GinkgoHelper()
	before := await(object).DeepCopyObject().(client.Object)
	change(object)
	Expect(cluster.Patch(ctx, object, client.MergeFrom(before))).To(Succeed())
	return object
}

type change = func(*v1alpha1.AppSpec)

func createShop(changes ...change) {
	GinkgoHelper()
	app := shop()
	app.Spec.Source.Image = "registry.example/shop:1"
	for _, change := range changes {
		change(&app.Spec)
	}
	create(app)
}

// changeShop returns once core has seen the changes.
func changeShop(changes ...change) {
	GinkgoHelper()
	app := edit(shop(), func(app *v1alpha1.App) {
		for _, change := range changes {
			change(&app.Spec)
		}
	})
	eventually(shop()).Should(HaveField("Status.ObservedGeneration", app.Generation))
}

func withImage(tag string) change {
	return func(spec *v1alpha1.AppSpec) { spec.Source = v1alpha1.Source{Image: "registry.example/shop:" + tag} }
}

func withEnv(name, value string) change {
	return func(spec *v1alpha1.AppSpec) { spec.Env = []corev1.EnvVar{{Name: name, Value: value}} }
}

func withProcess(name string, process v1alpha1.Process) change {
	return func(spec *v1alpha1.AppSpec) {
		if spec.Processes == nil {
			spec.Processes = map[string]v1alpha1.Process{}
		}
		spec.Processes[name] = process
	}
}

func withReplicas(name string, replicas int32) change {
	return withProcess(name, v1alpha1.Process{Scaling: v1alpha1.Scaling{Replicas: &replicas}})
}

func withCommand(name, command string) change {
	return withProcess(name, v1alpha1.Process{ProcessTemplate: v1alpha1.ProcessTemplate{Run: v1alpha1.Run{Command: command}}})
}

func withPin(number int64) change {
	return func(spec *v1alpha1.AppSpec) { spec.PinnedRelease = number }
}

func withStopped(stopped bool) change {
	return func(spec *v1alpha1.AppSpec) { spec.Stopped = stopped }
}

func withReleaseCommand(spec *v1alpha1.AppSpec) { spec.ReleaseCommand = "migrate" }
func restarted(spec *v1alpha1.AppSpec)          { spec.RestartedAt = new(metav1.NewTime(clock.Now())) }

// pass moves the clock on, and touches an object: core's timers run on real time.
func pass(duration time.Duration, object client.Object) {
	GinkgoHelper()
	clock.SetTime(clock.Now().Add(duration))
	edit(object, func(object client.Object) {
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{"touched": clock.Now().String()}))
	})
}

// The builder and the runners.

// image returns the facts of a buildpack image whose digest repeats a character.
func image(digest string) v1alpha1.ImageFacts {
	return v1alpha1.ImageFacts{
		Image:     "registry.example/shop@sha256:" + strings.Repeat(digest, 64),
		Platforms: []v1alpha1.Platform{"linux/amd64"},
		Launcher:  []string{"/launcher", "--"},
		User:      new(int64(1000)),
		Processes: map[string]v1alpha1.Run{"web": {Exec: []string{"/process/web"}}, "worker": {Command: "work"}},
	}
}

func report[T client.Object](object T, change func()) {
	GinkgoHelper()
	Eventually(komega.UpdateStatus(object, change)).Should(Succeed())
}

func finishBuild(number int, facts v1alpha1.ImageFacts) {
	GinkgoHelper()
	b := build(number)
	report(b, func() {
		b.Status.ImageFacts = facts
		b.Status.SetPhase(b.Generation, v1alpha1.PhaseSucceeded, v1alpha1.Cause{Reason: v1alpha1.ReasonSucceeded}, clock.Now())
	})
}

func reportBuild(number int, phase v1alpha1.Phase, reason v1alpha1.Reason, message string) {
	GinkgoHelper()
	b := build(number)
	report(b, func() {
		b.Status.StartTime = new(metav1.NewTime(clock.Now()))
		b.Status.SetPhase(b.Generation, phase, v1alpha1.Cause{Reason: reason, Message: message}, clock.Now())
	})
}

func reportWorkload(health v1alpha1.Health, reason v1alpha1.Reason, message string) {
	GinkgoHelper()
	reportProcess("web", health, reason, message)
}

func reportProcess(process string, health v1alpha1.Health, reason v1alpha1.Reason, message string) {
	GinkgoHelper()
	w := workload(process)
	report(w, func() {
		replicas := w.Spec.WantedReplicas()
		w.Status.InstanceCounts, w.Status.TemplateVersion = v1alpha1.InstanceCounts{Replicas: replicas}, w.Spec.TemplateVersion
		if health == v1alpha1.HealthReady {
			w.Status.ReadyReplicas, w.Status.UpdatedReplicas = replicas, replicas
		}
		w.Status.SetHealth(w.Generation, health, v1alpha1.Cause{Reason: reason, Message: message}, clock.Now())
	})
}

// rollOut waits for web and some other processes to be given a release, and reports them ready: on trial, and again
// once they may go on.
func rollOut(number int64, others ...string) {
	GinkgoHelper()
	for _, state := range []types.GomegaMatcher{runRelease(number), HaveField("Spec.Rollout.Held", false)} {
		for _, process := range append([]string{"web"}, others...) {
			eventually(workload(process)).Should(state)
			reportProcess(process, v1alpha1.HealthReady, v1alpha1.ReasonReady, "all ready")
		}
	}
}

// reportTask reports a task of one step, which has started unless the task is pending.
func reportTask(name string, phase v1alpha1.Phase, reason v1alpha1.Reason, message string) {
	GinkgoHelper()
	w, cause := taskWorkload(name), v1alpha1.Cause{Reason: reason, Message: message}
	eventually(w).Should(Or(HaveField("Spec.Held", false), HaveField("Spec.Cancel", true)))
	report(w, func() {
		w.Status.SetPhase(w.Generation, phase, cause, clock.Now())
		w.Status.Steps = []v1alpha1.StepStatus{{Name: v1alpha1.MainStep, Phase: phase, Cause: cause}}
		if phase != v1alpha1.PhasePending {
			w.Status.Steps[0].StartTime = new(metav1.NewTime(clock.Now()))
		}
	})
	eventually(task(name)).Should(HaveField("Status.Steps", ConsistOf(HaveField("Cause", cause))))
}

func finishTask(name string) {
	GinkgoHelper()
	reportTask(name, v1alpha1.PhaseSucceeded, v1alpha1.ReasonSucceeded, "done")
}

// deployShop takes a new App to Ready on release 1.
func deployShop(changes ...change) {
	GinkgoHelper()
	createShop(changes...)
	finishBuild(1, image("a"))
	if await(release(1)).Spec.ReleaseCommand != nil {
		finishTask("shop-release-1")
	}
	rollOut(1)
	eventually(shop()).Should(match.BeReady())
}
