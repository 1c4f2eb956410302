package app

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"quartet.dev/controllers/internal/child"
	"quartet.dev/controllers/internal/release"
	"quartet.dev/controllers/internal/route"
	"quartet.dev/model/v1alpha1"
)

// releaseStep makes the App's next Release, and chooses the one to run.
type releaseStep struct {
	step
	history release.History
	// current is the release to run. It is nil before the first has passed, and if it was deleted.
	current *v1alpha1.Release
	// final is true if current is what the App's spec asks for, and not a stand-in for a release that is to come.
	final bool
	// inputs are what the spec asks to release, or nil. updating is true if a base update of that is tried instead.
	inputs   *release.Inputs
	updating bool

	// These are the status fields Release, LatestRelease, RolledBackFrom and RestartToken.
	number, latest, rolledBackFrom int64
	restartToken                   string
}

func releaseMeta(app *v1alpha1.App, number int64) metav1.ObjectMeta {
	return childMeta(app, release.Name(app.Name, number), labels.Set{v1alpha1.LabelRelease: strconv.FormatInt(number, 10)})
}

func decideRelease(seen *observed, build buildStep, claims claimStep, update baseUpdate, settings Settings, now time.Time) releaseStep {
	app, stored := seen.app, seen.app.Status
	s := releaseStep{
		history: release.NewHistory(seen.releases), latest: seen.latestRelease(),
		number: stored.Release, rolledBackFrom: stored.RolledBackFrom, restartToken: stored.RestartToken,
	}
	for _, existing := range s.history {
		s.write(seen.attempts, child.RestoreLabels(existing, releaseMeta(app, existing.Spec.Number).Labels)...)
	}

	inputs, notYet := releaseInputs(seen, build, claims, s.history.Find(stored.Release), settings)
	s.report(notYet...)
	// latest is the release that the App is after. Only a base update that is not being tried can be newer.
	newest := s.history.Find(s.latest)
	latest := newest
	if seen.isTentative(newest) {
		latest = seen.ownRelease()
	}
	upToDate := inputs != nil && latest != nil && inputs.Describe(latest.Spec)
	outdated := inputs != nil && !upToDate
	if s.inputs, s.updating = inputs, upToDate && update.placed && update.release != nil; s.updating {
		latest = newest
	}

	if newest != nil {
		writes, running := decideReleaseCommand(seen, newest, outdated || newest != latest, now)
		if outdated || newest == latest {
			s.report(running...)
		}
		s.write(seen.attempts, writes...)
	}
	switch {
	// The next release waits for the outcome of the last, so two release commands never overlap.
	case outdated && (newest == nil || release.Ended(newest)):
		next := &v1alpha1.Release{ObjectMeta: releaseMeta(app, s.latest+1), Spec: inputs.Spec(s.latest+1, settings.ProcessResources)}
		next.Annotations = release.Annotations(app)
		s.write(seen.attempts, child.Write{Verb: child.Create, Object: next})
	case upToDate && release.Failed(latest):
		s.report(stalled(latest.Status.Cause(v1alpha1.ConditionSucceeded)))
	}
	s.report(pinFault(app, s.history)...)

	if s.current = s.history.Current(app, latest, upToDate); s.current == nil {
		return s
	}
	s.revert(seen, upToDate && s.current == latest)
	pinned := s.current.Spec.Number == app.Spec.PinnedRelease
	s.final = pinned || upToDate && s.current == latest
	s.makeCurrent(seen, pinned)

	follow := slices.ContainsFunc(notYet, condition.mayLast)
	if latest != nil && !release.Passed(latest) {
		follow = (follow || upToDate) && release.Failed(latest) && s.rotatedSinceFailure(seen, latest)
	}
	if follow || pinned || s.restartHasBegun(seen) {
		s.followConfig(seen)
	}
	return s
}

// restartHasBegun reports whether a workload has already followed the current release's configuration. The status that
// says so comes later, and is lost if the App changes first.
func (s *releaseStep) restartHasBegun(seen *observed) bool {
	token := release.Drift(s.current.Spec, seen.releaseConfig[s.number].Digests, seen.app.Spec.RestartedAt)
	return token != s.restartToken && slices.ContainsFunc(seen.workloads, func(w v1alpha1.AppWorkload) bool {
		return w.Spec.Release == s.number && restartTokenOf(&w) == token
	})
}

// rotatedSinceFailure reports whether the current release's configuration has changed since the release command
// began to fail. What it was then may be the cause, and is kept from the instances. A later value cannot be.
func (s *releaseStep) rotatedSinceFailure(seen *observed, latest *v1alpha1.Release) bool {
	failed := s.history.FirstFailure(s.current)
	// The version that made such a release withheld every value, and an upgrade must restart nothing.
	if failed == nil || latest.Spec.TemplateVersion == v1alpha1.TemplateV0 {
		return false
	}
	config := seen.releaseConfig[s.number].Digests
	if maps.Equal(config, s.current.Spec.Config) {
		// Instances that were restarted for a rotation follow it back.
		return s.restartToken != ""
	}
	for source, digest := range config {
		// A digest covers the keys that one release reads, so it compares only with that release's own.
		then, read := failed.Spec.Config[source]
		if digest != s.current.Spec.Config[source] && (!read || then != seen.releaseConfig[failed.Spec.Number].Digests[source]) {
			return true
		}
	}
	return false
}

// releaseInputs returns what the App's spec asks to release, or why no Release can be made now. Other changes wait
// for the image, since they may be meant for the new code alone.
func releaseInputs(
	seen *observed, build buildStep, claims claimStep, current *v1alpha1.Release, settings Settings,
) (*release.Inputs, []condition) {
	if seen.app.Spec.PinnedRelease != 0 {
		return nil, nil
	}
	if build.succeeded == nil {
		return nil, build.unready
	}
	if len(claims.unready) > 0 {
		return nil, claims.unready
	}
	inputs := &release.Inputs{
		App: seen.app, Build: build.succeeded, Config: seen.config.Digests, Claims: claims.after(current),
		Routes: route.Wanted(seen.app, settings.Routing),
	}
	if faults := inputs.Faults(current); len(faults) > 0 {
		return nil, []condition{stalled(because(v1alpha1.ReasonInvalidSpec, "%s", strings.Join(faults, "; ")))}
	}
	if cause, missing := seen.config.Trouble(); missing {
		return nil, []condition{stalled(cause)}
	}
	return inputs, nil
}

// pinFault says why the pinned release cannot serve, if there is a pin and it cannot.
func pinFault(app *v1alpha1.App, history release.History) []condition {
	number := app.Spec.PinnedRelease
	switch pinned := history.Find(number); {
	case number == 0:
	case pinned == nil:
		return []condition{stalled(because(v1alpha1.ReasonReleaseNotFound, "pinnedRelease: there is no release %d", number))}
	case release.Failed(pinned):
		cause := pinned.Status.Cause(v1alpha1.ConditionSucceeded)
		return []condition{stalled(because(v1alpha1.ReasonReleaseCommandFailed, "pinnedRelease: release %d cannot serve: %s", number, cause.Message))}
	}
	return nil
}

func (s *releaseStep) makeCurrent(seen *observed, pinned bool) {
	switch s.current.Spec.Number {
	case s.number:
	case seen.servingRelease():
		s.restartToken = seen.servingRestartToken()
	default:
		s.restartToken = ""
	}
	s.number = s.current.Spec.Number
	if pinned {
		s.rolledBackFrom = s.latest
	}
	if s.number >= s.rolledBackFrom {
		s.rolledBackFrom = 0
	}
}

// followConfig restarts the instances of a release that no other can replace for now. A rotated password cannot
// wait for the end of a rollback, or for a build or a spec to be fixed.
func (s *releaseStep) followConfig(seen *observed) {
	config := seen.releaseConfig[s.number]
	if cause, missing := config.Trouble(); missing {
		s.report(stalled(cause))
		return
	}
	s.restartToken = release.Drift(s.current.Spec, config.Digests, seen.app.Spec.RestartedAt)
}
