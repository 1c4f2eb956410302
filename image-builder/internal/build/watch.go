package build

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"quartet.dev/image-builder/internal/access"
	"quartet.dev/image-builder/internal/bases"
	"quartet.dev/image-builder/internal/buildpod"
	"quartet.dev/image-builder/internal/jobs"
	"quartet.dev/image-builder/internal/output"
	"quartet.dev/image-builder/internal/workers"
	"quartet.dev/model/v1alpha1"
)

// Field indexes. Builds have the first three, and pods the last three.
const (
	byApp         = "image-builder.app"
	byFingerprint = "image-builder.fingerprint"
	byStage       = "image-builder.stage"
	byBuild       = "image-builder.build"
	byCache       = "image-builder.cache"
)

// Values of byStage.
const (
	// stagePending may be waiting for another Build.
	stagePending = "pending"
	// stageStarted has had pods, and stageRunning still does. A pod is in stageRunning while it is working.
	stageStarted = "started"
	stageRunning = "running"
)

type requests = workqueue.TypedRateLimitingInterface[ctrl.Request]

// Setup registers the reconciler.
func Setup(ctx context.Context, mgr ctrl.Manager, settings Settings) error {
	r := &reconciler{
		Settings:   settings,
		client:     mgr.GetClient(),
		live:       mgr.GetAPIReader(),
		events:     mgr.GetEventRecorder("quartet-image-builder"),
		access:     &access.Reader{Settings: settings.Settings, API: mgr.GetAPIReader(), Transport: settings.Registry.Transport(), Cleanup: settings.Cleanup},
		admissions: admissions{unseen: map[types.UID]*v1alpha1.Build{}},
	}
	r.checker, r.rebaser = bases.NewChecker(r.access, r.BaseCheckInterval, r.Clock), output.NewRebaser(r.access)
	// Sources start before the first reconcile, and only in the leader.
	ownWakeUps := source.Func(func(_ context.Context, queue requests) error {
		r.started = r.Clock.Now()
		r.jobs = jobs.NewRunner(ctx, r.Clock, func(owner jobs.Owner) { enqueue(queue, owner.NamespacedName, owner.Priority) })
		r.wakeFirst = func(build client.ObjectKey) { enqueue(queue, build, highPriority) }
		return nil
	})
	isNews := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !refusedAgain(e.ObjectOld.(*v1alpha1.Build), e.ObjectNew.(*v1alpha1.Build))
	}}
	isAwaited := predicate.NewPredicateFuncs(awaited)
	return errors.Join(
		index(ctx, mgr, &v1alpha1.Build{}, byApp, func(b *v1alpha1.Build) []string { return ifOurs(b, b.Labels[v1alpha1.LabelApp]) }),
		index(ctx, mgr, &v1alpha1.Build{}, byFingerprint, func(b *v1alpha1.Build) []string { return ifOurs(b, fingerprintOf(b)) }),
		index(ctx, mgr, &v1alpha1.Build{}, byStage, stages),
		index(ctx, mgr, &corev1.Pod{}, byBuild, func(pod *corev1.Pod) []string {
			if uid := buildOf(pod); uid != "" {
				return []string{string(uid)}
			}
			return nil
		}),
		index(ctx, mgr, &corev1.Pod{}, byStage, func(pod *corev1.Pod) []string {
			if buildOf(pod) != "" && buildpod.Working(pod) {
				return []string{stageRunning}
			}
			return nil
		}),
		index(ctx, mgr, &corev1.Pod{}, byCache, func(pod *corev1.Pod) []string { return strings.Fields(pod.Labels[buildpod.LabelCache]) }),
		mgr.Add(queueGauge{r.client}),
		ctrl.NewControllerManagedBy(mgr).
			Named("image-builder-build").
			WithOptions(workers.Options()).
			For(&v1alpha1.Build{}, builder.WithPredicates(isNews, isAwaited)).
			Watches(&v1alpha1.Build{}, lowPriority, builder.WithPredicates(isNews, predicate.Not(isAwaited))).
			Owns(&corev1.Pod{}).
			Watches(&v1alpha1.Build{}, r.onBuild()).
			Watches(&corev1.Pod{}, r.onPod()).
			WatchesRawSource(ownWakeUps).
			Complete(r),
	)
}

func index[T client.Object](ctx context.Context, mgr ctrl.Manager, kind T, name string, values func(T) []string) error {
	return mgr.GetFieldIndexer().IndexField(ctx, kind, name, func(object client.Object) []string { return values(object.(T)) })
}

func ifOurs(build *v1alpha1.Build, value string) []string {
	if !ours(build) || value == "" {
		return nil
	}
	return []string{value}
}

func stages(build *v1alpha1.Build) []string {
	switch status := &build.Status; {
	case !ours(build), onlyLooksUp(build), rebases(build):
		return nil
	case status.Pods != nil && status.Phase.Finished():
		return []string{stageStarted}
	case status.Pods != nil:
		return []string{stageStarted, stageRunning}
	case !status.Phase.Finished() && status.StartTime == nil:
		return []string{stagePending}
	default:
		return nil
	}
}

// refusedAgain reports an update that only stores another refusal of a pod. Its words may be new each time, so to
// reconcile on it would ask for the pod again without a pause.
func refusedAgain(was, is *v1alpha1.Build) bool {
	refused := func(build *v1alpha1.Build) bool { return blocked(build) && reasonOf(build) == v1alpha1.ReasonRefused }
	return refused(was) && refused(is) && was.Generation == is.Generation && equality.Semantic.DeepEqual(was.Status.Pods, is.Status.Pods)
}

func (r *reconciler) wake(ctx context.Context, queue requests, namespace, stage string) {
	found, err := builds(ctx, r.client, namespace, byStage, stage)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Listing the Builds to wake")
	}
	for i := range found {
		queue.Add(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&found[i])})
	}
}

// onBuild wakes the Builds that another one's arrival supersedes, or that its end lets go on.
func (r *reconciler) onBuild() handler.Funcs {
	left := func(ctx context.Context, queue requests, build *v1alpha1.Build) {
		switch {
		case build.Status.Phase.Finished(), onlyLooksUp(build), rebases(build):
		case inPods(build):
			r.wake(ctx, queue, metav1.NamespaceAll, stagePending)
		default:
			r.wake(ctx, queue, build.Namespace, stagePending)
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, queue requests) {
			if !e.IsInInitialList && !rebases(e.Object.(*v1alpha1.Build)) {
				r.wake(ctx, queue, e.Object.GetNamespace(), stagePending)
				r.wake(ctx, queue, e.Object.GetNamespace(), stageRunning)
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, queue requests) {
			was, is := e.ObjectOld.(*v1alpha1.Build), e.ObjectNew.(*v1alpha1.Build)
			if is.Status.Phase.Finished() || is.DeletionTimestamp != nil || inLine(was) && !inLine(is) || !blocked(was) && blocked(is) {
				left(ctx, queue, was)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, queue requests) {
			left(ctx, queue, e.Object.(*v1alpha1.Build))
		},
	}
}

// onPod wakes the queue when a pod gives up its place, which can be after its Build has gone.
func (r *reconciler) onPod() handler.Funcs {
	ended := func(ctx context.Context, queue requests, was *corev1.Pod) {
		if buildOf(was) != "" && buildpod.Working(was) {
			r.wake(ctx, queue, metav1.NamespaceAll, stagePending)
		}
	}
	return handler.Funcs{
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, queue requests) {
			// A deleted pod on a lost node never ends, so those who wait for it start to count lostAfter.
			was, is := e.ObjectOld.(*corev1.Pod), e.ObjectNew.(*corev1.Pod)
			if !buildpod.Working(is) || was.DeletionTimestamp == nil && is.DeletionTimestamp != nil {
				ended(ctx, queue, was)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, queue requests) {
			ended(ctx, queue, e.Object.(*corev1.Pod))
		},
	}
}
