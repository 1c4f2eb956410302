package build

import (
	"context"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"quartet.dev/model/v1alpha1"
)

// highPriority is that of a Build that should take a free place.
const highPriority = 1

// awaited reports a Build that a developer may be waiting for. The others have work for a whole fleet at once, whenever
// a base is checked or has moved, so they come last in the work queue.
func awaited(object client.Object) bool {
	build := object.(*v1alpha1.Build)
	return !build.Status.Phase.Finished() && build.Spec.BaseUpdate == nil || awaitsImageCheck(build)
}

func priorityOf(build *v1alpha1.Build) int {
	if awaited(build) {
		return 0
	}
	return handler.LowPriority
}

func enqueue(queue requests, build client.ObjectKey, priority int) {
	queue.(priorityqueue.PriorityQueue[ctrl.Request]).AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, ctrl.Request{NamespacedName: build})
}

// lowPriority queues the Build of an event behind all that are awaited.
var lowPriority = handler.Funcs{
	CreateFunc: func(_ context.Context, e event.CreateEvent, queue requests) {
		enqueue(queue, client.ObjectKeyFromObject(e.Object), handler.LowPriority)
	},
	UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue requests) {
		enqueue(queue, client.ObjectKeyFromObject(e.ObjectNew), handler.LowPriority)
	},
	DeleteFunc: func(_ context.Context, e event.DeleteEvent, queue requests) {
		enqueue(queue, client.ObjectKeyFromObject(e.Object), handler.LowPriority)
	},
}
