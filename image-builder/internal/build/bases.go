package build

import (
	"hash/crc32"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"quartet.dev/image-builder/internal/bases"
	"quartet.dev/image-builder/internal/fault"
	"quartet.dev/model/v1alpha1"
)

// maxStartDelay is the longest that the checks which are due at a start are spread over.
const maxStartDelay = time.Minute

// decideBases has the bases of an App's image checked after each interval, and those of any Build on request. It
// returns the last result, or nil.
func decideBases(seen *observed, settings Settings, now time.Time) (step, *bases.Result) {
	build, result := seen.build, seen.jobs.bases
	check := step{jobs: []job{basesJob(build)}}
	switch first := firstCheck(build, settings); {
	case build.Status.Phase != v1alpha1.PhaseSucceeded:
		return step{}, nil
	case baseRequest(build) != "" && result.Done:
		return check, &result.Value
	case baseRequest(build) != "":
		return check, nil
	case !watchesBases(seen):
		return step{}, nil
	case now.Before(first) && !result.Done:
		return step{requeueAt: first}, nil
	case !result.Done:
		return check, nil
	case now.Before(result.Value.Next):
		check.requeueAt = result.Value.Next
		return check, &result.Value
	default:
		// A job that is not asked for is forgotten, so the next reconcile starts it again.
		return step{requeueAt: now}, &result.Value
	}
}

// baseRequest returns the value of AnnotationCheckBases until it has been answered, and then "".
func baseRequest(build *v1alpha1.Build) string {
	if request := build.Annotations[v1alpha1.AnnotationCheckBases]; request != build.Status.BaseCheck {
		return request
	}
	return ""
}

// watchesBases reports an App's newest Build that succeeded, if it has bases and the App cares.
func watchesBases(seen *observed) bool {
	build := seen.build
	newest := slices.IndexFunc(seen.history, func(b v1alpha1.Build) bool { return b.Status.Phase == v1alpha1.PhaseSucceeded })
	return newest >= 0 && seen.history[newest].UID == build.UID && build.Labels[v1alpha1.LabelApp] != "" &&
		build.Annotations[v1alpha1.AnnotationIgnoreBases] != "true" && bases.Any(build)
}

// firstCheck spreads tags and not Builds, since a wave can only choose its first Apps among those that have heard.
func firstCheck(build *v1alpha1.Build, settings Settings) time.Time {
	var share float64
	if listed := build.Status.Bases; len(listed) > 0 {
		share = float64(crc32.ChecksumIEEE([]byte(listed[0].Name))) / math.MaxUint32
	}
	afterStart := settings.started.Add(time.Duration(share * float64(min(settings.BaseCheckInterval/10, maxStartDelay))))
	return latest(afterStart, &metav1.Time{Time: bases.FirstCheck(build, settings.BaseCheckInterval)})
}

// storeBases puts the result of a check into a status. It changes nothing if there is no news.
func storeBases(status *v1alpha1.BuildStatus, build *v1alpha1.Build, result *bases.Result, now time.Time) {
	status.Bases = slices.Clone(result.Bases)
	if request := baseRequest(build); request != "" {
		status.BaseCheck = request
	}
	switch failing := meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionBasesChecked); {
	case bases.Incomplete(status):
		// No check can mend that.
	case result.Err == nil && failing:
		status.SetCondition(v1alpha1.ConditionBasesChecked, metav1.ConditionTrue, v1alpha1.Cause{Reason: v1alpha1.ReasonSucceeded}, now)
	case result.Err != nil && (!failing || status.Cause(v1alpha1.ConditionBasesChecked).Reason != fault.Reason(result.Err)):
		// Only for a new reason, as errors name ports and request IDs.
		status.SetCondition(v1alpha1.ConditionBasesChecked, metav1.ConditionFalse, fault.Cause(result.Err), now)
	}
}

// storeReported puts into a status what pods have said of a Dockerfile's images.
func storeReported(status *v1alpha1.BuildStatus, pods podsStep, now time.Time) {
	status.Bases = withBases(status.Bases, pods.bases)
	if pods.unlisted != "" {
		status.SetCondition(v1alpha1.ConditionBasesChecked, metav1.ConditionFalse, because(bases.Unlisted, "%s", pods.unlisted), now)
	}
}

// withBases returns bases with those added that they lack, as far as a status can hold them.
func withBases(all, more []v1alpha1.Base) []v1alpha1.Base {
	for _, base := range more {
		if !slices.Contains(all, base) && len(all) < bases.Max {
			all = append(slices.Clip(all), base)
		}
	}
	return all
}

// decideRebase makes the image of a base update that needs no pod. It has no inputs, so no other Build reuses an image
// that rests on nothing but the spec's word.
func decideRebase(p plan, seen *observed, settings Settings, now time.Time) plan {
	s := decideImage(seen, seen.build, settings, now)
	if p = p.withImage(s, seen.build); s.facts != nil {
		p.status.Bases, p.status.Rebased = bases.Wanted(seen.build), true
	}
	return p
}

// stillServes reports the newest Build of a history that succeeded, if only base updates that did not have followed it.
func stillServes(history []v1alpha1.Build, build *v1alpha1.Build) bool {
	i := slices.IndexFunc(history, func(b v1alpha1.Build) bool {
		return b.Spec.BaseUpdate == nil || b.Status.Phase == v1alpha1.PhaseSucceeded
	})
	return i > 0 && history[i].UID == build.UID && build.Status.Phase == v1alpha1.PhaseSucceeded
}
