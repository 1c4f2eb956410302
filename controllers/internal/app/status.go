package app

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"quartet.dev/controllers/internal/event"
	"quartet.dev/model/v1alpha1"
)

const (
	// maxWarnings is the schema's limit on status.warnings.
	maxWarnings = 32
	// maxWarningLength keeps the status small, whatever an image or a process has to say.
	maxWarningLength = 1024
)

// statusOf returns the status that follows from the decisions.
func statusOf(seen *observed, d decisions, now time.Time) v1alpha1.AppStatus {
	app := seen.app
	status := v1alpha1.AppStatus{
		Status:         v1alpha1.Status{ObservedGeneration: app.Generation, Conditions: slices.Clone(app.Status.Conditions)},
		Build:          d.build.name,
		BuildNumber:    seen.reportedBuildNumber(),
		Release:        d.release.number,
		ServingRelease: d.history.serving,
		LatestRelease:  d.release.latest,
		RolledBackFrom: d.release.rolledBackFrom,
		RestartToken:   d.release.restartToken,
		BaseUpdate:     d.bases.status,
		URL:            d.routes.result.URL,
		Processes:      map[string]v1alpha1.InstanceCounts{},
		Selector:       labels.FormatLabels(processLabels(app, v1alpha1.WebProcess)),
		Schedules:      d.schedules.statuses,
	}
	if status.Release != status.ServingRelease {
		status.Stage, status.ServingRestartToken = d.workloads.stage, seen.servingRestartToken()
	}
	for _, workload := range d.workloads.running {
		status.Processes[processOf(&workload)] = workload.Status.InstanceCounts
	}
	for _, s := range d.steps() {
		for _, warning := range s.warnings {
			warning.Message = strings.ToValidUTF8(warning.Message[:min(len(warning.Message), maxWarningLength)], "")
			status.Warnings = append(status.Warnings, warning)
		}
	}
	status.Warnings = status.Warnings[:min(len(status.Warnings), maxWarnings)]

	if routed := d.routes.result; routed.Status == "" {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionRouted)
	} else {
		status.SetCondition(v1alpha1.ConditionRouted, routed.Status, routed.Cause, now)
	}
	setStage(&status, v1alpha1.ConditionBuilt, d.build.succeeded != nil, d.build.unready, now)
	setStage(&status, v1alpha1.ConditionReleased, d.release.final, d.release.unready, now)
	available, cause := availability(app, d)
	status.SetCondition(v1alpha1.ConditionAvailable, available, cause, now)

	// News of the next release comes first: an App whose fix is being built is not stalled.
	summary := settled(app, &status)
	if next := d.release.unready; len(next) > 0 {
		summary = withOutage(mostSevere(next), d)
	} else if current := unready(d.ofCurrentRelease()); len(current) > 0 {
		summary = mostSevere(current)
	}
	if summary.Reason == v1alpha1.ReasonUnschedulable {
		// The scheduler does not say which claim it waits for.
		summary.Message += d.claims.unbound
	}
	status.SetHealth(app.Generation, summary.health, summary.Cause, now)
	return status
}

// withOutage puts a process that is down before what has stalled the next release. The App stays stalled, which is
// how a client that waits for that release learns that it will not come.
func withOutage(next condition, d decisions) condition {
	if !next.isStalled() {
		return next
	}
	for i := range d.workloads.running {
		workload := &d.workloads.running[i]
		if state := workloadCondition(workload, d.release.history); isOutage(workload, state) {
			return stalled(because(state.Reason, "no instance is ready: %s\nThe next release is held up too: %s", state.Message, next.Message))
		}
	}
	return next
}

func unready(steps []step) (conditions []condition) {
	for _, s := range steps {
		conditions = append(conditions, s.unready...)
	}
	return conditions
}

// setStage records a stage on the way to Ready. It is Unknown while it is under way, and False when it needs help.
func setStage(status *v1alpha1.AppStatus, conditionType string, done bool, unready []condition, now time.Time) {
	if done {
		status.SetCondition(conditionType, metav1.ConditionTrue, v1alpha1.Cause{Reason: v1alpha1.ReasonSucceeded}, now)
		return
	}
	state := waiting(v1alpha1.Cause{Reason: v1alpha1.ReasonRunning})
	if len(unready) > 0 {
		state = mostSevere(unready)
	}
	holds := metav1.ConditionUnknown
	if state.isStalled() {
		holds = metav1.ConditionFalse
	}
	status.SetCondition(conditionType, holds, state.Cause, now)
}

func availability(app *v1alpha1.App, d decisions) (metav1.ConditionStatus, v1alpha1.Cause) {
	var down []string
	for _, workload := range d.workloads.running {
		if lacksInstances(&workload) {
			down = append(down, processOf(&workload))
		}
	}
	switch {
	case d.release.number == 0:
		return metav1.ConditionFalse, because(v1alpha1.ReasonWaitingForRelease, "there is no release yet")
	case app.Spec.Stopped:
		return metav1.ConditionFalse, v1alpha1.Cause{Reason: v1alpha1.ReasonStopped}
	case len(down) > 0:
		return metav1.ConditionFalse, because(v1alpha1.ReasonUnavailable, "no instance of %s is ready", strings.Join(down, ", "))
	}
	return metav1.ConditionTrue, v1alpha1.Cause{Reason: v1alpha1.ReasonReady}
}

// settled describes an App that has reached its spec.
func settled(app *v1alpha1.App, status *v1alpha1.AppStatus) condition {
	var instances int32
	for _, counts := range status.Processes {
		instances += counts.ReadyReplicas
	}

	var cause v1alpha1.Cause
	switch {
	case app.Spec.Stopped:
		cause = because(v1alpha1.ReasonStopped, "stopped at release %d", status.Release)
	case len(status.Processes) == 0:
		cause = because(v1alpha1.ReasonReady, "release %d has no web process and the App lists no other, so it only runs tasks", status.Release)
	case instances == 1:
		cause = because(v1alpha1.ReasonReady, "release %d runs on 1 instance", status.Release)
	default:
		cause = because(v1alpha1.ReasonReady, "release %d runs on %d instances", status.Release, instances)
	}
	if app.Spec.PinnedRelease != 0 {
		cause.Message += "; it is pinned, so changes wait until pinnedRelease is removed"
		for _, process := range slices.Sorted(maps.Keys(app.Spec.Processes)) {
			if _, runs := status.Processes[process]; !runs {
				cause.Message += "; it has no process " + process
			}
		}
	}
	if status.URL == "" && meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionRouted) {
		cause.Message += "; it has no URL: " + status.Cause(v1alpha1.ConditionRouted).Message
	}
	return condition{v1alpha1.HealthReady, cause}
}

// eventsOf returns what is news in a status.
func eventsOf(before, after *v1alpha1.AppStatus) (events event.Batch) {
	if after.Release != before.Release {
		events.Normal("Released", fmt.Sprintf("release %d is now the current one", after.Release))
	}
	switch was, is := summaryOf(before), summaryOf(after); {
	case was.health == is.health && was.Reason == is.Reason:
	case is.isStalled():
		events.Warning(string(is.Reason), is.Message)
	case is.health == v1alpha1.HealthReady:
		events.Normal(string(is.Reason), is.Message)
	}
	for _, warning := range after.Warnings {
		if !slices.Contains(before.Warnings, warning) {
			events.Warning(string(warning.Reason), warning.Message)
		}
	}
	return events
}
