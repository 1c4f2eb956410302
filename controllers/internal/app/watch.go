package app

import (
	"cmp"
	"context"
	"errors"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	ctrlbuilder "sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"quartet.dev/controllers/internal/child"
	"quartet.dev/controllers/internal/config"
	"quartet.dev/controllers/internal/release"
	"quartet.dev/controllers/internal/workers"
	"quartet.dev/model/v1alpha1"
)

const (
	// configIndex finds Apps and Releases by the Secrets and ConfigMaps that they read.
	configIndex = "controllers.config"
	// scaledAppIndex finds HorizontalPodAutoscalers by the App that they scale.
	scaledAppIndex = "controllers.scaled"
)

// Register adds the reconciler to a manager. It needs the Task reconciler's index too.
func (r *Reconciler) Register(ctx context.Context, mgr ctrl.Manager) error {
	indexer := mgr.GetFieldIndexer()
	routes, err := r.Routes.Source(ctx, mgr)
	err = errors.Join(err,
		indexer.IndexField(ctx, &v1alpha1.App{}, configIndex, func(object client.Object) []string {
			app := object.(*v1alpha1.App)
			return config.Of(release.WithEnvSecret(app.Spec.Environment, app), app.Spec.Volumes).Sources()
		}),
		indexer.IndexField(ctx, &v1alpha1.Release{}, configIndex, func(object client.Object) []string {
			spec := &object.(*v1alpha1.Release).Spec
			return config.Of(spec.Environment, spec.Volumes).Sources()
		}),
		indexer.IndexField(ctx, &v1alpha1.Task{}, child.OwnerIndex, child.IndexOwner),
		indexer.IndexField(ctx, &autoscalingv2.HorizontalPodAutoscaler{}, child.OwnerIndex, child.IndexOwner),
		indexer.IndexField(ctx, &autoscalingv2.HorizontalPodAutoscaler{}, scaledAppIndex, func(autoscaler client.Object) []string {
			return []string{scaledApp(autoscaler)}
		}),
		indexer.IndexField(ctx, &v1alpha1.App{}, stalledIndex, indexStalled),
		mgr.Add(stalledGauge{r.Client}),
	)

	builder := ctrl.NewControllerManagedBy(mgr).
		Named("controllers-app").
		WithOptions(workers.Options()).
		For(&v1alpha1.App{}, ctrlbuilder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.App{}, r.Waves.Observing(lowPriority(client.Object.GetName))).
		WatchesRawSource(source.Func(r.Waves.Start)).
		Owns(&v1alpha1.Build{}, ctrlbuilder.WithPredicates(awaitedNews)).
		Watches(&v1alpha1.Task{}, handler.EnqueueRequestsFromMapFunc(appOfTask)).
		Watches(&corev1.PersistentVolumeClaim{}, lowPriority(func(claim client.Object) string { return claim.GetLabels()[v1alpha1.LabelApp] })).
		Watches(&autoscalingv2.HorizontalPodAutoscaler{}, lowPriority(func(autoscaler client.Object) string {
			return cmp.Or(owningApp(autoscaler), scaledApp(autoscaler))
		})).
		WatchesRawSource(routes)
	for _, kind := range []client.Object{&v1alpha1.Build{}, &v1alpha1.Release{}, &v1alpha1.AppWorkload{}, &corev1.Service{}} {
		err = errors.Join(err, indexer.IndexField(ctx, kind, child.OwnerIndex, child.IndexOwner))
		builder.Watches(kind, lowPriority(func(object client.Object) string { return cmp.Or(owningApp(object), child.OrphanOf(object)) }))
	}
	for _, kind := range []string{config.Secret, config.ConfigMap} {
		builder.Watches(config.Metadata(kind), handler.EnqueueRequestsFromMapFunc(r.readersOf(kind)))
	}
	return errors.Join(err, builder.Complete(r))
}

// owningApp returns the name of the App that controls an object, or "".
func owningApp(object client.Object) string {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil && owner.Kind == "App" && owner.APIVersion == v1alpha1.GroupVersion.String() {
		return owner.Name
	}
	return ""
}

// scaledApp returns the name of the App that a HorizontalPodAutoscaler scales, or "".
func scaledApp(autoscaler client.Object) string {
	target := autoscaler.(*autoscalingv2.HorizontalPodAutoscaler).Spec.ScaleTargetRef
	if target.Kind == "App" && target.APIVersion == v1alpha1.GroupVersion.String() {
		return target.Name
	}
	return ""
}

// TrimAutoscaler is a cache transform that keeps of others' HorizontalPodAutoscalers only what they scale.
func TrimAutoscaler(object any) (any, error) {
	autoscaler, is := object.(*autoscalingv2.HorizontalPodAutoscaler)
	if !is {
		return object, nil
	}
	autoscaler.ManagedFields = nil
	if owningApp(autoscaler) == "" && child.OrphanOf(autoscaler) == "" {
		autoscaler.Labels, autoscaler.Annotations, autoscaler.Status = nil, nil, autoscalingv2.HorizontalPodAutoscalerStatus{}
		autoscaler.Spec = autoscalingv2.HorizontalPodAutoscalerSpec{ScaleTargetRef: autoscaler.Spec.ScaleTargetRef}
	}
	return autoscaler, nil
}

// appOfTask maps a Task that a schedule or a release made, or that keeps a release from being pruned, to its App.
func appOfTask(_ context.Context, object client.Object) []reconcile.Request {
	task := object.(*v1alpha1.Task)
	if metav1.GetControllerOfNoCopy(task) == nil && !task.Status.Phase.Finished() {
		return nil
	}
	return []reconcile.Request{request(task.Namespace, task.Spec.App)}
}

// readersOf maps a Secret or a ConfigMap to the Apps that read it. A pinned release may read what its App no longer
// names.
func (r *Reconciler) readersOf(kind string) handler.MapFunc {
	return func(ctx context.Context, object client.Object) (requests []reconcile.Request) {
		options := []client.ListOption{
			client.InNamespace(object.GetNamespace()),
			client.MatchingFields{configIndex: config.Source{Kind: kind, Name: object.GetName()}.String()},
			client.UnsafeDisableDeepCopy,
		}
		var (
			apps     v1alpha1.AppList
			releases v1alpha1.ReleaseList
		)
		if err := errors.Join(r.Client.List(ctx, &apps, options...), r.Client.List(ctx, &releases, options...)); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot find the Apps that read an object", "kind", kind, "name", object.GetName())
		}
		for i := range apps.Items {
			requests = append(requests, request(object.GetNamespace(), apps.Items[i].Name))
		}
		for i := range releases.Items {
			requests = append(requests, request(object.GetNamespace(), releases.Items[i].Spec.App))
		}
		return requests
	}
}

func request(namespace, app string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: app}}
}
