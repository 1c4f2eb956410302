package build

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"quartet.dev/model/v1alpha1"
)

// apply makes writes in order, and records the answers. A refusal is an answer and no error: whatever the API server
// says, the Build must go on to its status and its timeout.
func (r *reconciler) apply(ctx context.Context, writes []write, answers sent) error {
	for _, w := range writes {
		log := ctrl.LoggerFrom(ctx).WithValues("verb", w.verb, "object", w.kind()+" "+w.object.GetName())
		object := w.object.DeepCopyObject().(client.Object)
		if w.verb == create {
			// A restored pod would build again, and a cache is not worth its room in a backup.
			object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{v1alpha1.LabelExcludeFromBackup: "true"}))
		}
		err := r.send(ctx, w.verb, object)
		switch _, answered := errors.AsType[*apierrors.StatusError](err); {
		case err == nil:
			log.Info("Wrote an object")
		case apierrors.IsConflict(err) && (w.verb == update || w.verb == annotate):
			return errStale
		case answered:
			log.Info("A write was refused", "refusal", err.Error())
		default:
			return fmt.Errorf("writing %s %s: %w", w.kind(), object.GetName(), err)
		}
		answers[w.key()] = answer{uid: object.GetUID(), refusal: err}
	}
	return nil
}

func (r *reconciler) send(ctx context.Context, verb verb, object client.Object) error {
	switch verb {
	case create:
		return r.client.Create(ctx, object)
	case update:
		return r.client.Update(ctx, object)
	case annotate:
		return r.client.Patch(ctx, object, recordPatch(object))
	case stop:
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"activeDeadlineSeconds":%d}}`, object.GetUID(), stopDeadline)
		return client.IgnoreNotFound(r.client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch)))
	case remove:
		return client.IgnoreNotFound(r.client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}))
	default:
		return fmt.Errorf("no such verb: %q", verb)
	}
}

// report writes a Build's status if it is news, and then tells of what has changed.
func (r *reconciler) report(ctx context.Context, was, is *v1alpha1.Build) error {
	if equality.Semantic.DeepEqual(was.Status, is.Status) {
		return nil
	}
	switch err := r.client.Status().Update(ctx, is); {
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return errStale
	case err != nil:
		return err
	}

	log, cause := ctrl.LoggerFrom(ctx), is.Status.Cause(v1alpha1.ConditionSucceeded)
	if is.Status.Phase != was.Status.Phase || cause.Reason != reasonOf(was) {
		log.Info("The Build's state changed", "phase", is.Status.Phase, "reason", cause.Reason, "image", is.Status.Image)
	} else {
		log.Info("Wrote the Build's status", "reason", cause.Reason)
	}
	if was.Status.Pods == nil && is.Status.Pods != nil {
		recordWait(is)
	}
	if _, restored := restoredStatus(was, r.Settings, r.Clock.Now()); restored {
		r.events.Eventf(is, nil, corev1.EventTypeNormal, string(v1alpha1.ReasonRestored), "Restore", "%s", cause.Message)
		return nil
	}
	if was.Status.Phase.Finished() || !is.Status.Phase.Finished() {
		return nil
	}

	recordEnd(is)
	kind := corev1.EventTypeNormal
	if is.Status.Phase == v1alpha1.PhaseFailed {
		kind = corev1.EventTypeWarning
	}
	// An App has an event of its own for an image that was only looked up or rebased. An event's note holds 1 KiB.
	if kind == corev1.EventTypeWarning || is.Spec.Method() != v1alpha1.MethodPrebuilt && !rebases(is) {
		r.events.Eventf(is, nil, kind, string(cause.Reason), "Build", "%.250s", cause.Message)
	}
	return nil
}
