package build

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"quartet.dev/image-builder/internal/fault"
	"quartet.dev/model/v1alpha1"
)

// decideFinished looks after a Build that has ended: it ends what still runs, prunes, polls for the next commit, checks
// the bases, and looks for the image when it is asked to.
func decideFinished(seen *observed, settings Settings, now time.Time) plan {
	build := seen.build
	poll, polled := decidePoll(seen, now)
	check, checked := decideCheck(seen)
	watch, found := decideBases(seen, settings, now)
	p := plan{status: *build.Status.DeepCopy(), step: step{writes: endPods(seen)}.then(decidePruning(seen, settings, now)).then(poll).then(check).then(watch)}

	if p.status.ObservedGeneration != build.Generation {
		p.status.SetPhase(build.Generation, p.status.Phase, p.status.Cause(v1alpha1.ConditionSucceeded), now)
	}
	switch {
	case polled == nil:
	case polled.err == nil:
		p.status.LatestCommit = polled.commit
		p.status.SetCondition(v1alpha1.ConditionPolled, metav1.ConditionTrue, v1alpha1.Cause{Reason: v1alpha1.ReasonSucceeded}, now)
	case !meta.IsStatusConditionFalse(p.status.Conditions, v1alpha1.ConditionPolled), p.status.Cause(v1alpha1.ConditionPolled).Reason != fault.Reason(polled.err):
		// Only for a new reason, as errors name ports and request IDs.
		p.status.SetCondition(v1alpha1.ConditionPolled, metav1.ConditionFalse, fault.Cause(polled.err), now)
	}
	if found != nil {
		storeBases(&p.status, build, found, now)
	}
	if checked != nil {
		present, cause := imagePresent(checked.err)
		p.status.ImageCheck = build.Annotations[v1alpha1.AnnotationCheckImage]
		p.status.SetCondition(v1alpha1.ConditionImagePresent, present, cause, now)
	}
	return p
}

func endedAt(build *v1alpha1.Build) time.Time {
	return latest(build.CreationTimestamp.Time, build.Status.CompletionTime)
}

func decidePruning(seen *observed, settings Settings, now time.Time) (s step) {
	// The limit is at least 1, so an App's newest Build stays.
	finished := slices.DeleteFunc(slices.Clone(seen.history), func(b v1alpha1.Build) bool { return !b.Status.Phase.Finished() })
	expired := finished[min(len(finished), settings.HistoryLimit):]
	if seen.build.Labels[v1alpha1.LabelApp] == "" {
		if expiresAt := endedAt(seen.build).Add(settings.TTL); now.Before(expiresAt) {
			s.requeueAt = expiresAt
		} else {
			expired = finished
		}
	}
	for i := range expired {
		if !stillServes(seen.history, &expired[i]) {
			s.writes = append(s.writes, write{remove, &expired[i]})
		}
	}
	return s
}

// decidePoll has an App's newest Build look at its git ref after each interval. It returns the last result, or nil.
func decidePoll(seen *observed, now time.Time) (step, *lookup) {
	git, result := seen.build.Spec.Source.Git, seen.jobs.poll
	// A commit must not wait to be noticed until a queued base update has ended.
	newest := slices.IndexFunc(seen.history, func(b v1alpha1.Build) bool { return b.Spec.BaseUpdate == nil || b.Status.Phase.Finished() })
	if seen.history[newest].UID != seen.build.UID || git == nil || git.PollInterval == nil {
		return step{}, nil
	}
	first, next := endedAt(seen.build).Add(git.PollInterval.Duration), result.Value.at.Add(git.PollInterval.Duration)
	switch {
	case now.Before(first):
		return step{requeueAt: first}, nil
	case !result.Done:
		return step{jobs: []job{pollJob}}, nil
	case now.Before(next):
		return step{jobs: []job{pollJob}, requeueAt: next}, &result.Value
	default:
		// A job that is not asked for is forgotten, so the next reconcile starts it again.
		return step{requeueAt: now}, &result.Value
	}
}

// decideCheck looks for the image once for each value of AnnotationCheckImage. It returns a result that is not yet stored, or nil.
func decideCheck(seen *observed) (step, *lookup) {
	switch check := checkJob(seen.build); {
	case !awaitsImageCheck(seen.build):
		return step{}, nil
	case seen.jobs.check.Done:
		return step{jobs: []job{check}}, &seen.jobs.check.Value
	default:
		return step{jobs: []job{check}}, nil
	}
}

func awaitsImageCheck(build *v1alpha1.Build) bool {
	asked := build.Annotations[v1alpha1.AnnotationCheckImage]
	return build.Status.Phase == v1alpha1.PhaseSucceeded && asked != "" && asked != build.Status.ImageCheck
}

// imagePresent is False only on the registry's own word. An outage or a refused login proves nothing.
func imagePresent(err error) (metav1.ConditionStatus, v1alpha1.Cause) {
	switch {
	case err == nil:
		return metav1.ConditionTrue, v1alpha1.Cause{Reason: v1alpha1.ReasonSucceeded}
	case fault.Reason(err) == v1alpha1.ReasonImageNotFound:
		return metav1.ConditionFalse, fault.Cause(err)
	default:
		return metav1.ConditionUnknown, fault.Cause(err)
	}
}
