package app

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"quartet.dev/controllers/internal/child"
	"quartet.dev/controllers/internal/release"
	"quartet.dev/model/v1alpha1"
)

// appRecord is what an App keeps in its annotation for a restore. It stands in for its Releases' statuses too, so that
// one write covers them all. Schedules need nothing: they count from the restore, and so repeat no run.
type appRecord struct {
	// These are the status fields of the same names.
	BuildNumber         int64  `json:"buildNumber,omitempty"`
	Release             int64  `json:"release,omitempty"`
	ServingRelease      int64  `json:"servingRelease,omitempty"`
	LatestRelease       int64  `json:"latestRelease,omitempty"`
	RolledBackFrom      int64  `json:"rolledBackFrom,omitempty"`
	RestartToken        string `json:"restartToken,omitempty"`
	ServingRestartToken string `json:"servingRestartToken,omitempty"`

	// Rebase is the last request for a base update that has its result, and FailedTrial the status field of that name.
	Rebase      string                      `json:"rebase,omitempty"`
	FailedTrial *v1alpha1.ReleaseBaseUpdate `json:"failedTrial,omitempty"`

	// BuiltRelease is a release that has the image of the newest Build.
	BuiltRelease int64 `json:"builtRelease,omitempty"`
	// Workloads name the AppWorkloads.
	Workloads []string `json:"workloads,omitempty"`
	// Outcomes cover all the Releases, and those that a restore may still bring.
	Outcomes []outcome `json:"outcomes,omitempty"`
}

// outcome is the status that some Releases have in common.
type outcome struct {
	Releases   []int64             `json:"releases"`
	Served     bool                `json:"served,omitempty"`
	Conditions []recordedCondition `json:"conditions,omitempty"`
}

// recordedCondition is a condition that is true or false. Only one that is false keeps its message.
type recordedCondition struct {
	Type   string                 `json:"type"`
	Status metav1.ConditionStatus `json:"status"`
	v1alpha1.Cause
}

// recordOf returns the record of an App that has a status.
func recordOf(seen *observed, status *v1alpha1.AppStatus, now time.Time) appRecord {
	record := appRecord{
		BuildNumber: seen.reportedBuildNumber(), LatestRelease: seen.latestRelease(),
		Release: status.Release, ServingRelease: status.ServingRelease, RolledBackFrom: status.RolledBackFrom,
		RestartToken: status.RestartToken, ServingRestartToken: status.ServingRestartToken,
		Rebase: answeredRequest(status), FailedTrial: status.BaseUpdate.FailedTrial,
	}
	build := child.Named(seen.builds, buildMeta(seen.app, record.BuildNumber).Name)
	for _, existing := range release.NewHistory(seen.releases) {
		record.add(existing)
		if build != nil && build.Status.Phase == v1alpha1.PhaseSucceeded && build.Status.Image == existing.Spec.Image.Image {
			record.BuiltRelease = existing.Spec.Number
		}
	}
	for i := range seen.workloads {
		if seen.workloads[i].DeletionTimestamp == nil {
			record.Workloads = append(record.Workloads, seen.workloads[i].Name)
		}
	}
	slices.Sort(record.Workloads)
	record.Outcomes = append(record.Outcomes, lateOutcomes(seen, now)...)
	return record
}

func answeredRequest(status *v1alpha1.AppStatus) string {
	if request := status.BaseUpdate.Request; request != nil && request.Result != "" {
		return request.Value
	}
	return ""
}

// baseUpdate returns what a restored App's status has of its base updates. The rest follows from its Builds and Releases.
func (r *appRecord) baseUpdate(since time.Time) v1alpha1.BaseUpdateStatus {
	status := v1alpha1.BaseUpdateStatus{FailedTrial: r.FailedTrial}
	if r.Rebase != "" {
		status.Request = &v1alpha1.RebaseRequest{
			Value: r.Rebase, Time: metav1.NewTime(since).Rfc3339Copy(), Result: v1alpha1.BaseIgnored, Message: "it was answered before the backup",
		}
	}
	return status
}

func storedOutcomes(app *v1alpha1.App) []outcome {
	stored, _ := v1alpha1.Recorded[appRecord](app)
	return stored.Outcomes
}

// lateOutcomes returns the outcomes of the Releases that a restore has not brought yet, for as long as it may go on.
// The App does not wait for old Releases, since one may have been pruned while the backup was taken.
func lateOutcomes(seen *observed, now time.Time) (late []outcome) {
	if !slices.ContainsFunc(seen.releases, func(r v1alpha1.Release) bool {
		since := meta.FindStatusCondition(r.Status.Conditions, v1alpha1.ConditionSucceeded)
		return wasRestored(r) && since != nil && now.Sub(since.LastTransitionTime.Time) < restoreTimeout
	}) {
		return nil
	}
	history := release.NewHistory(seen.releases)
	for _, o := range storedOutcomes(seen.app) {
		if o.Releases = slices.DeleteFunc(o.Releases, func(number int64) bool { return history.Find(number) != nil }); len(o.Releases) > 0 {
			late = append(late, o)
		}
	}
	return late
}

func (r *appRecord) add(existing *v1alpha1.Release) {
	var conditions []recordedCondition
	for _, c := range existing.Status.Conditions {
		switch cause := existing.Status.Cause(c.Type); c.Status {
		case metav1.ConditionTrue:
			conditions = append(conditions, recordedCondition{c.Type, c.Status, v1alpha1.Cause{Reason: cause.Reason}})
		case metav1.ConditionFalse:
			conditions = append(conditions, recordedCondition{c.Type, c.Status, cause.Brief()})
		default:
		}
	}
	for i := range r.Outcomes {
		if o := &r.Outcomes[i]; o.Served == existing.Status.Served && slices.Equal(o.Conditions, conditions) {
			o.Releases = append(o.Releases, existing.Spec.Number)
			return
		}
	}
	r.Outcomes = append(r.Outcomes, outcome{[]int64{existing.Spec.Number}, existing.Status.Served, conditions})
}

// needed returns the numbers of the Releases that the App had, and cannot go on without.
func (r *appRecord) needed(app *v1alpha1.App) []int64 {
	return slices.DeleteFunc([]int64{r.ServingRelease, r.Release, r.LatestRelease, r.BuiltRelease, app.Spec.PinnedRelease}, func(number int64) bool {
		return !slices.ContainsFunc(r.Outcomes, func(o outcome) bool { return slices.Contains(o.Releases, number) })
	})
}

// statusOf returns the status of a restored Release. It always has an outcome, so the release command never starts.
func (r *appRecord) statusOf(restored *v1alpha1.Release, now time.Time) v1alpha1.ReleaseStatus {
	number := restored.Spec.Number
	status := v1alpha1.ReleaseStatus{Status: v1alpha1.Status{ObservedGeneration: restored.Generation}, Served: number == r.ServingRelease}
	if !restored.Spec.RunsCommand() || number == r.Release || number == r.ServingRelease {
		status.SetCondition(v1alpha1.ConditionSucceeded, metav1.ConditionTrue, v1alpha1.Cause{Reason: v1alpha1.ReasonSucceeded}, now)
	} else {
		status.SetCondition(v1alpha1.ConditionSucceeded, metav1.ConditionFalse, because(v1alpha1.ReasonRestored,
			"release %d was restored from a backup that has no outcome of its release command; that may have run, so only a restart of the App runs it again", number), now)
	}
	for _, o := range r.Outcomes {
		if slices.Contains(o.Releases, number) {
			status.Served = status.Served || o.Served
			for _, c := range o.Conditions {
				c.Reason = cmp.Or(c.Reason, v1alpha1.ReasonRestored)
				status.SetCondition(c.Type, c.Status, c.Cause, now)
			}
		}
	}
	return status
}

// withRecord returns a plan that brings the App's record up to date, if one is due, and else the plan that it is given.
// The record waits for the end of a reconcile, except that no release command starts before the record has its Release.
func withRecord(next plan, seen *observed, now time.Time) plan {
	status := &next.status
	if len(next.writes) > 0 {
		if status = &seen.app.Status; !slices.ContainsFunc(next.writes, startsReleaseCommand) {
			return next
		}
	} else if !worthRecording(seen, status) {
		return next
	}
	recorded := &v1alpha1.App{ObjectMeta: *seen.app.ObjectMeta.DeepCopy(), Spec: seen.app.Spec, Status: seen.app.Status}
	if !v1alpha1.SetRecord(&recorded.ObjectMeta, "", recordOf(seen, status, now)) {
		return next
	}
	pending, blocked := seen.attempts.Split([]child.Write{{Verb: child.Annotate, Object: recorded}})
	if len(pending) > 0 {
		return plan{writes: pending}
	}
	if len(blocked) > 0 && len(next.status.Warnings) < maxWarnings {
		warning := because(blocked[0].Reason, "a backup cannot restore this App as it is: %.900s", blocked[0].Message)
		next.status.Warnings = append(next.status.Warnings, warning)
	}
	return next
}

func startsReleaseCommand(write child.Write) bool {
	task, is := write.Object.(*v1alpha1.Task)
	return is && write.Verb == child.Create && task.Spec.Release != 0
}

// worthRecording spares a new App a write until it has something to lose: a built image, a command or an outcome.
func worthRecording(seen *observed, status *v1alpha1.AppStatus) bool {
	_, has := seen.app.Annotations[v1alpha1.AnnotationRecord]
	if health, _ := status.Health(); has || health != v1alpha1.HealthReconciling || status.ServingRelease != 0 {
		return true
	}
	return slices.ContainsFunc(seen.releases, func(r v1alpha1.Release) bool {
		return r.Spec.ReleaseCommand != nil || seen.app.Spec.Method() != v1alpha1.MethodPrebuilt
	})
}
