package app

import (
	"context"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"quartet.dev/model/v1alpha1"
)

// cacheDelay is long enough for the cache to show all the writes of a reconcile. The next one would repeat those that
// it did not see.
const cacheDelay = 100 * time.Millisecond

type requests = workqueue.TypedRateLimitingInterface[reconcile.Request]

// lowPriority handles events that mostly come from our own writes, or only change a status. It queues the App that
// appOf names after cacheDelay, and behind every App whose spec has changed.
func lowPriority(appOf func(client.Object) string) handler.Funcs {
	wake := func(queue requests, objects ...client.Object) {
		for _, object := range objects {
			if app := appOf(object); app != "" {
				queue.(priorityqueue.PriorityQueue[reconcile.Request]).AddWithOpts(
					priorityqueue.AddOpts{After: cacheDelay, Priority: new(handler.LowPriority)}, request(object.GetNamespace(), app))
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, queue requests) { wake(queue, e.Object) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue requests) { wake(queue, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue requests) { wake(queue, e.Object) },
	}
}

// awaitedNews passes what a developer waits to hear of a Build. News of bases comes for a whole fleet at once, and is
// left to lowPriority.
var awaitedNews = predicate.Funcs{
	CreateFunc: func(event.CreateEvent) bool { return false },
	DeleteFunc: func(event.DeleteEvent) bool { return false },
	UpdateFunc: func(e event.UpdateEvent) bool {
		was, is := e.ObjectOld.(*v1alpha1.Build), e.ObjectNew.(*v1alpha1.Build)
		ended := is.Status.Phase.Finished() && !was.Status.Phase.Finished()
		return ended && is.Spec.BaseUpdate == nil || is.Status.LatestCommit != was.Status.LatestCommit || is.Status.ImageCheck != was.Status.ImageCheck
	},
}
