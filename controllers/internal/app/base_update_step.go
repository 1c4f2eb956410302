package app

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"quartet.dev/controllers/internal/child"
	"quartet.dev/controllers/internal/release"
	"quartet.dev/model/v1alpha1"
)

// baseUpdateStep takes a base update one step on. Its trouble goes into its own status, and never makes the App unready.
type baseUpdateStep struct {
	step
	status v1alpha1.BaseUpdateStatus
}

// baseOutcome is a state of an App's bases, and the reason for it.
type baseOutcome struct {
	state   v1alpha1.BaseState
	message string
}

func baseIs(state v1alpha1.BaseState, format string, args ...any) baseOutcome {
	return baseOutcome{state, fmt.Sprintf(format, args...)}
}

func decideBaseUpdate(seen *observed, d decisions, settings Settings, now time.Time) baseUpdateStep {
	var s baseUpdateStep
	// If this is refused, a request gets no answer, and says so.
	_ = s.try(seen, annotateChecked(seen.app, d.update)...)

	var outcome baseOutcome
	bases := movedBases(d.update.wanted)
	switch {
	case d.release.updating:
		outcome = s.watchRollout(seen, d, now)
	case seen.app.Spec.BaseUpdates == v1alpha1.BaseUpdatesDisabled:
		outcome = baseIs(v1alpha1.BaseIgnored, "baseUpdates is Disabled")
	case d.update.wanted == nil:
		outcome, bases = nothingToUpdate(seen, d.update.checked)
	default:
		outcome = s.advance(seen, d, settings)
	}
	s.status, s.requeueAt = baseUpdateStatus(seen, d, outcome, bases, now)
	return s
}

// try adds the writes that have not been sent yet, and returns what has refused one for good, or nil.
func (s *baseUpdateStep) try(seen *observed, writes ...child.Write) (refusal *child.Blocked) {
	pending, blocked := seen.attempts.Split(writes)
	s.writes = append(s.writes, pending...)
	for _, b := range blocked {
		s.retry = true
		if !b.Transient {
			refusal = b
		}
	}
	return refusal
}

// annotateChecked returns the write, if one is needed, that tells the builder whether and when to check the bases.
func annotateChecked(app *v1alpha1.App, u baseUpdate) []child.Write {
	if u.checked == nil || app.Spec.Method() == v1alpha1.MethodPrebuilt {
		return nil
	}
	key, value := v1alpha1.AnnotationCheckBases, u.request
	switch ignore := app.Spec.BaseUpdates == v1alpha1.BaseUpdatesDisabled; {
	case ignore != (u.checked.Annotations[v1alpha1.AnnotationIgnoreBases] == "true"):
		key, value = v1alpha1.AnnotationIgnoreBases, strconv.FormatBool(ignore)
	case ignore, u.request == "", u.asked, u.checked.Annotations[key] == value:
		return nil
	}
	changed := u.checked.DeepCopy()
	metav1.SetMetaDataAnnotation(&changed.ObjectMeta, key, value)
	return []child.Write{{Verb: child.Annotate, Object: changed}}
}

// nothingToUpdate describes an App that has no moved base that it could use. checked may be nil.
func nothingToUpdate(seen *observed, checked *v1alpha1.Build) (outcome baseOutcome, bases []string) {
	switch {
	case seen.app.Spec.Method() == v1alpha1.MethodPrebuilt:
		return baseIs(v1alpha1.BaseIgnored, "its image is prebuilt"), nil
	case checked == nil:
		return baseIs(v1alpha1.BaseIgnored, "it has no image yet"), nil
	}
	for _, base := range checked.Status.Bases {
		if base.Unusable != nil {
			return baseIs(v1alpha1.BaseRefused, "%s", base.Unusable.Message), []string{base.Name + "@" + base.LatestDigest}
		}
	}
	switch {
	case meta.IsStatusConditionFalse(checked.Status.Conditions, v1alpha1.ConditionBasesChecked):
		return baseIs(v1alpha1.BaseUnknown, "%s", checked.Status.Cause(v1alpha1.ConditionBasesChecked).Message), nil
	case checked.Spec.BaseUpdate != nil && !seen.isTentativeBuild(checked):
		return baseOutcome{state: v1alpha1.BaseUpdated}, movedBases(checked.Spec.BaseUpdate)
	case len(checked.Status.Bases) == 0:
		return baseIs(v1alpha1.BaseUpToDate, "it has no base that a tag names"), nil
	}
	return baseOutcome{state: v1alpha1.BaseUpToDate}, nil
}

// advance takes an App whose base has moved as far as the update's Release.
func (s *baseUpdateStep) advance(seen *observed, d decisions, settings Settings) baseOutcome {
	app, stored, u := seen.app, seen.app.Status.BaseUpdate, d.update
	// The scheduler answers for the stored status.
	same := slices.Equal(stored.Bases, movedBases(u.wanted))
	turn := same && stored.OpenRequest() == u.request

	switch why := leftAlone(seen, d); {
	case u.failure != "":
		return baseIs(v1alpha1.BaseFailed, "%s", u.failure)
	case same && stored.State == v1alpha1.BaseFailed && !u.asked:
		// A write that was refused has left no other trace.
		return baseOutcome{stored.State, stored.Message}
	case why != "":
		return baseIs(v1alpha1.BaseAvailable, "%s", why)
	case u.placed:
		return s.carryOut(seen, d, settings)
	case u.request != "" && !u.asked:
		return baseIs(v1alpha1.BaseAvailable, "it is being checked again")
	case !u.asked && app.Spec.BaseUpdates != v1alpha1.BaseUpdatesAutomatic:
		return baseOutcome{state: v1alpha1.BaseAvailable}
	case turn && seen.turn.Halt != "":
		return baseIs(v1alpha1.BaseHalted, "%s", seen.turn.Halt)
	case turn && seen.turn.Granted:
		return baseOutcome{state: v1alpha1.BaseUpdating}
	}
	return baseOutcome{state: v1alpha1.BaseWaiting}
}

// leftAlone says why an App gets no update now, or returns "". A trial in an App that is not well would prove nothing.
func leftAlone(seen *observed, d decisions) string {
	spec, current := seen.app.Spec, d.release.current
	switch {
	case spec.PinnedRelease != 0:
		return fmt.Sprintf("the App is pinned to release %d", spec.PinnedRelease)
	case spec.Stopped:
		return "the App is stopped"
	case !d.release.final, current.Spec.Number != d.history.serving,
		d.update.wanted.Image != current.Spec.Image.Image && d.update.wanted.Image != d.update.origin:
		return "the App's newest change has not served"
	case d.update.asked:
		// Its owner may know that the new base is the cure.
	case slices.ContainsFunc(d.workloads.unready, condition.isFault),
		slices.ContainsFunc(d.workloads.running, func(w v1alpha1.AppWorkload) bool { return lacksInstances(&w) }):
		return "the App is not ready"
	}
	return ""
}

// carryOut makes the update's Build, and then its Release.
func (s *baseUpdateStep) carryOut(seen *observed, d decisions, settings Settings) baseOutcome {
	app, u := seen.app, d.update
	var refusal *child.Blocked
	switch latest := d.release.history.Find(d.release.latest); {
	case u.build == nil:
		next := newBuild(app, d.build.number+1, settings)
		if next.Spec.BaseUpdate = u.wanted; app.Spec.Source.Git != nil {
			next.Spec.Commit = d.build.succeeded.Status.Commit
		}
		if u.request != "" {
			metav1.SetMetaDataAnnotation(&next.ObjectMeta, v1alpha1.AnnotationRebase, u.request)
		}
		refusal = s.try(seen, child.Write{Verb: child.Create, Object: next})
	case u.build.Status.Phase == v1alpha1.PhaseSucceeded && release.Ended(latest):
		inputs, number := *d.release.inputs, latest.Spec.Number+1
		inputs.Build = u.build
		if faults := inputs.Faults(d.release.current); len(faults) > 0 {
			return baseIs(v1alpha1.BaseFailed, "the image of Build %s does not suit the App: %s", u.build.Name, strings.Join(faults, "; "))
		}
		update := v1alpha1.ReleaseBaseUpdate{Bases: movedBases(u.wanted), Rebased: u.build.Status.Rebased, Request: u.request}
		next := &v1alpha1.Release{ObjectMeta: releaseMeta(app, number), Spec: inputs.BaseUpdate(number, d.release.current.Spec, update)}
		refusal = s.try(seen, child.Write{Verb: child.Create, Object: next})
	}
	switch {
	case refusal != nil:
		return baseIs(v1alpha1.BaseFailed, "%s", refusal.Message)
	case u.build == nil, u.build.Status.Phase == "":
		return baseOutcome{state: v1alpha1.BaseUpdating}
	}
	return baseIs(v1alpha1.BaseUpdating, "Build %s makes the image", u.build.Name)
}

// watchRollout reverts the update's Release if it fails, whatever the App's onFailure says: nobody may be watching.
func (s *baseUpdateStep) watchRollout(seen *observed, d decisions, now time.Time) baseOutcome {
	made := d.update.release
	unready := slices.Concat(d.release.unready, d.workloads.unready)
	failures := slices.DeleteFunc(slices.Clone(unready), func(c condition) bool { return !c.isStalled() || c.Reason != v1alpha1.ReasonRefused })
	if d.release.current == made {
		failures = slices.Concat(failures, rolloutFailures(seen, d.release), inPlaceFailures(d))
	}
	if len(failures) > 0 {
		cause := mostSevere(failures).Cause
		if refusal := s.try(seen, markReverted(made, cause, now)); refusal != nil {
			return baseIs(v1alpha1.BaseFailed, "release %d failed: %s", made.Spec.Number, cause.Message)
		}
	}

	scaledAway := !slices.ContainsFunc(d.workloads.running, hasReplicas) && d.release.current == made && d.history.serving != made.Spec.Number
	if scaledAway || slices.ContainsFunc(unready, func(c condition) bool { return c.Reason == v1alpha1.ReasonTrialInterrupted }) {
		// Without its place it goes back to the serving release, and later starts again.
		return baseOutcome{state: v1alpha1.BaseWaiting}
	}
	return baseIs(v1alpha1.BaseUpdating, "release %d is being rolled out", made.Spec.Number)
}

// inPlaceFailures describes the trials that have taken an instance's place and fail. They get no second chance, since
// the App lacks that instance meanwhile.
func inPlaceFailures(d decisions) (failures []condition) {
	for i := range d.workloads.running {
		workload := &d.workloads.running[i]
		if !workload.Spec.Rollout.Held || workload.Spec.Surges() {
			continue
		}
		for _, instance := range workload.Status.Instances {
			// The scheduler may only be waiting for the old instance's room.
			if instance.Release == d.release.number && instance.State == v1alpha1.InstanceFailing && instance.Reason != v1alpha1.ReasonUnschedulable {
				failures = append(failures, stalled(because(instance.Reason, "%s: %s", processOf(workload), instance.Message)))
			}
		}
	}
	return failures
}
