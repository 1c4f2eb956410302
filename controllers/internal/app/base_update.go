package app

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"quartet.dev/controllers/internal/child"
	"quartet.dev/controllers/internal/release"
	"quartet.dev/model/v1alpha1"
)

// A base update is a Build, and then a Release, that stay tentative until that Release has served. Until then the App's
// spec stands for the image that it had, so its owner's changes go on as if there were no update, and to give the update
// up takes nothing but to leave it.

// baseUpdate is how far an App has come towards its moved bases.
type baseUpdate struct {
	// checked is the Build that says where the tags are, or nil.
	checked *v1alpha1.Build
	// wanted puts the App's image on those tags. It is nil if none has moved.
	wanted *v1alpha1.BaseUpdate
	// origin is the image that the newest Build updates, while that is tentative. It has the same code as the App's own,
	// which is another image if an earlier update was pinned and has served after all.
	origin string
	// build and release carry that out. Each is nil until it is made.
	build   *v1alpha1.Build
	release *v1alpha1.Release
	// failure says why they have failed, or is empty.
	failure string

	// request is the value of the App's AnnotationRebase until it has its result. asked is true once its check is done.
	request string
	asked   bool
	// placed is true if the App's stored status gives it a place in the wave, and nothing has taken that away.
	placed bool
}

func baseUpdateOf(seen *observed) baseUpdate {
	app, stored := seen.app, seen.app.Status.BaseUpdate
	u := baseUpdate{request: openRequest(app)}
	checked, awaited := checkedBuild(seen)
	newest := child.Named(seen.builds, buildMeta(app, seen.buildNumber()).Name)
	if u.checked = checked; checked != nil {
		u.wanted = wantedUpdate(seen, checked)
		u.asked = u.request != "" && checked.Status.BaseCheck == u.request
	}

	if newest != nil && seen.isTentativeBuild(newest) && !unvouched(seen, newest) {
		u.origin = newest.Spec.BaseUpdate.Image
		// What has begun is seen through, although the tag may have moved on.
		begun := stored.State == v1alpha1.BaseUpdating && slices.Equal(stored.Bases, movedBases(newest.Spec.BaseUpdate))
		if begun || awaited || checked == nil {
			u.wanted = newest.Spec.BaseUpdate
		}
		u.asked = u.asked || u.request != "" && newest.Annotations[v1alpha1.AnnotationRebase] == u.request
		if equality.Semantic.DeepEqual(u.wanted, newest.Spec.BaseUpdate) {
			u.follow(seen, newest)
		}
	}

	goesOn := u.release != nil || seen.turn.Halt == "" && (u.asked || app.Spec.BaseUpdates == v1alpha1.BaseUpdatesAutomatic)
	u.placed = stored.State == v1alpha1.BaseUpdating && u.wanted != nil && slices.Equal(stored.Bases, movedBases(u.wanted)) &&
		u.failure == "" && goesOn && !app.Spec.Stopped
	return u
}

// follow takes up the Build that carries the update out, unless it has failed and the App's owner asks for another.
func (u *baseUpdate) follow(seen *observed, build *v1alpha1.Build) {
	made := release.NewHistory(seen.releases).LastBaseUpdate()
	if made != nil && made.Spec.Build != build.Name {
		made = nil
	}
	failure := updateFailure(build, made)
	forRequest := build.Annotations[v1alpha1.AnnotationRebase] == u.request || made != nil && made.Spec.BaseUpdate.Request == u.request
	if failure != "" && u.asked && !forRequest {
		return
	}
	u.build, u.failure = build, failure
	// One that a change of the App has overtaken is made again, with that change.
	if made != nil && (failure != "" || made.Spec.Number == seen.latestRelease() && !release.Failed(made)) {
		u.release = made
	}
}

// updateFailure says why a base update has failed, or returns "". made is its Release, and may be nil.
func updateFailure(build *v1alpha1.Build, made *v1alpha1.Release) string {
	switch {
	case made != nil && release.Reverted(made):
		return fmt.Sprintf("release %d failed and was reverted: %s", made.Spec.Number, made.Status.Cause(v1alpha1.ConditionRolledOut).Message)
	case made != nil && release.Failed(made) && made.Status.Cause(v1alpha1.ConditionSucceeded).Reason != v1alpha1.ReasonCanceled:
		return fmt.Sprintf("release %d failed: %s", made.Spec.Number, made.Status.Cause(v1alpha1.ConditionSucceeded).Message)
	case build.Status.Phase.Finished() && build.Status.Phase != v1alpha1.PhaseSucceeded:
		return fmt.Sprintf("Build %s did not succeed: %s", build.Name, build.Status.Cause(v1alpha1.ConditionSucceeded).Message)
	}
	return ""
}

// openRequest returns the value of an App's AnnotationRebase, or "" if that has its result.
func openRequest(app *v1alpha1.App) string {
	value := fmt.Sprintf("%.64s", app.Annotations[v1alpha1.AnnotationRebase])
	if last := app.Status.BaseUpdate.Request; last != nil && last.Value == value && last.Result != "" {
		return ""
	}
	return value
}

// newestBuilds returns an App's Builds, newest first.
func newestBuilds(seen *observed) []*v1alpha1.Build {
	var builds []*v1alpha1.Build
	for i := range seen.builds {
		builds = append(builds, &seen.builds[i])
	}
	slices.SortFunc(builds, func(a, b *v1alpha1.Build) int { return cmp.Compare(buildNumber(seen.app, b), buildNumber(seen.app, a)) })
	return builds
}

// checkedBuild returns the newest Build that has succeeded, or nil, and whether a newer one has yet to end.
func checkedBuild(seen *observed) (checked *v1alpha1.Build, awaited bool) {
	for _, build := range newestBuilds(seen) {
		if build.Status.Phase == v1alpha1.PhaseSucceeded {
			return build, awaited
		}
		awaited = awaited || !build.Status.Phase.Finished()
	}
	return nil, awaited
}

// wantedUpdate returns what puts the App's image on the tags that a Build reports, or nil if it is on them.
func wantedUpdate(seen *observed, checked *v1alpha1.Build) *v1alpha1.BaseUpdate {
	further := checked.Status.BaseUpdate()
	if !seen.isTentativeBuild(checked) {
		return further
	}
	// The next update starts from the image that serves, and not from one that may be broken.
	wanted := checked.Spec.BaseUpdate.DeepCopy()
	for i := range wanted.Bases {
		for _, base := range checked.Status.Bases {
			if change := &wanted.Bases[i]; base.Name == change.Name && base.Digest == change.To && base.Unusable == nil {
				change.To = cmp.Or(base.LatestDigest, change.To)
			}
		}
	}
	if len(movedBases(wanted)) == 0 {
		return nil
	}
	return wanted
}

// movedBases returns the bases that an update changes, as a status names them. update may be nil.
func movedBases(update *v1alpha1.BaseUpdate) (bases []string) {
	if update == nil {
		return nil
	}
	for _, change := range update.Bases {
		if change.To != change.From {
			bases = append(bases, change.Name+"@"+change.To)
		}
	}
	slices.Sort(bases)
	return slices.Compact(bases)
}

// isTentative reports whether a release, which may be nil, is a base update that has not served.
func (o *observed) isTentative(r *v1alpha1.Release) bool {
	return r != nil && r.Spec.BaseUpdate != nil && !r.Status.Served && r.Spec.Number != o.servingRelease()
}

// ownRelease returns the newest release that is not tentative, or nil.
func (o *observed) ownRelease() *v1alpha1.Release {
	for _, r := range slices.Backward(release.NewHistory(o.releases)) {
		if !o.isTentative(r) {
			return r
		}
	}
	return nil
}

// isTentativeBuild reports whether a Build is a base update whose image has not become the App's own.
func (o *observed) isTentativeBuild(build *v1alpha1.Build) bool {
	update := build.Spec.BaseUpdate
	if update == nil || build.Status.Image == update.Image {
		return false
	}
	own := o.ownRelease()
	return own != nil && own.Spec.Build != build.Name && own.Spec.Image.Image != build.Status.Image
}

// buildBehind returns the Build of the image that a tentative one would replace. If that is gone, it returns one that is not
// stored, with the image as the App's release has it.
func buildBehind(seen *observed, tentative *v1alpha1.Build) (behind *v1alpha1.Build, stored bool) {
	builds, own := newestBuilds(seen), seen.ownRelease().Spec
	if i := slices.IndexFunc(builds, func(b *v1alpha1.Build) bool { return b.Status.Image == own.Image.Image }); i >= 0 {
		behind, stored = builds[i].DeepCopy(), true
	}
	if !stored || behind.Status.Phase != v1alpha1.PhaseSucceeded || !equality.Semantic.DeepEqual(behind.Spec.Recipe, tentative.Spec.Recipe) {
		behind, stored = &v1alpha1.Build{Spec: tentative.Spec, Status: v1alpha1.BuildStatus{ImageFacts: own.Image}}, false
		behind.Name, behind.Status.Phase, behind.Status.Commit = own.Build, v1alpha1.PhaseSucceeded, cmp.Or(tentative.Spec.Commit, own.Image.Commit)
	}
	// Whichever is the newest polls the git ref.
	behind.Status.LatestCommit = cmp.Or(tentative.Status.LatestCommit, behind.Status.LatestCommit)
	return behind, stored
}
