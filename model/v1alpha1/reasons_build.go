package v1alpha1

// Reasons of a Build.
const (
	// ReasonResolving means that the Build is looking up its commit and its images.
	ReasonResolving Reason = "Resolving"
	// ReasonQueued means that `maxRunningBuilds` other Builds have pods. Wait, or raise that setting.
	ReasonQueued Reason = "Queued"
	// ReasonWaitingForCache means that an earlier Build of the same App is using the cache volume. Wait, or cancel
	// that Build.
	ReasonWaitingForCache Reason = "WaitingForCache"
	// ReasonWaitingForTwin means that another Build in the namespace is making the same image, which this one will
	// then reuse.
	ReasonWaitingForTwin Reason = "WaitingForTwin"
	// ReasonSuperseded means that the App got a newer Build while this one was queued, or its pod could not start.
	ReasonSuperseded Reason = "Superseded"
	// ReasonInterrupted means that something other than the app got in the Build's way. The Build tries again.
	ReasonInterrupted Reason = "Interrupted"

	// ReasonImageNotFound means that the registry has no such repository, tag or digest. Correct the name, or
	// push the image: an App tries again by itself.
	ReasonImageNotFound Reason = "ImageNotFound"
	// ReasonRepositoryNotFound means that the registry does not create repositories on a push. Create the one
	// that the message names: an App tries again by itself.
	ReasonRepositoryNotFound Reason = "RepositoryNotFound"
	// ReasonRegistryDenied means that the registry refused the login or the action. Check the registry Secret in
	// the app's namespace: an App tries again by itself.
	ReasonRegistryDenied Reason = "RegistryDenied"
	// ReasonRegistryUnavailable means that the registry cannot be reached, is not trusted, or answers with errors.
	// The Build tries again.
	ReasonRegistryUnavailable Reason = "RegistryUnavailable"
	// ReasonForeignRepository means that an image lies under `registry.repository` but outside the path of the
	// Build's namespace. Use an image of that namespace, or keep shared images elsewhere.
	ReasonForeignRepository Reason = "ForeignRepository"
	// ReasonAddressNotAllowed means that a registry or git server is at a loopback, link-local or metadata address.
	// Use another address, or add it to `imageBuilder.allowedAddresses`.
	ReasonAddressNotAllowed Reason = "AddressNotAllowed"
	// ReasonInvalidImage means that an image cannot serve as what the spec uses it for. The message says what it lacks.
	ReasonInvalidImage Reason = "InvalidImage"
	// ReasonPlatformUnavailable means that an image, or the chart's `devNode`, lacks a platform that the Build needs.
	// Change `build.platforms`, or the image.
	ReasonPlatformUnavailable Reason = "PlatformUnavailable"
	// ReasonIncompatibleBase means that a base's tag has moved to another operating system or distribution version, or
	// the image cannot be rebased. Change the source, so that it is built on the new base, or name a tag
	// of the old version.
	ReasonIncompatibleBase Reason = "IncompatibleBase"

	// ReasonGitNotFound means that the git server has no such repository, branch, tag or commit. Correct
	// `source.git`, or push it: an App tries again by itself.
	ReasonGitNotFound Reason = "GitNotFound"
	// ReasonGitDenied means that the git server refused the login, or its host key is not in `known_hosts`.
	// Check the Secret of `source.git.secretName`: an App tries again by itself.
	ReasonGitDenied Reason = "GitDenied"
	// ReasonGitUnavailable means that the git server cannot be reached, is not trusted, or answers with errors.
	// The Build tries again.
	ReasonGitUnavailable Reason = "GitUnavailable"
	// ReasonSourceTooLarge means that the source is beyond `maxSourceSize` or `maxSourceFiles`. Leave files out, or
	// raise the setting.
	ReasonSourceTooLarge Reason = "SourceTooLarge"
	// ReasonInvalidSource means that the source has an entry that leaves the workspace, has a Procfile that cannot
	// be read, or lacks a file or folder that the spec names. Fix what the message names.
	ReasonInvalidSource Reason = "InvalidSource"

	// ReasonInvalidDockerfile means that Docker would refuse the Dockerfile too. Fix the line that the message names.
	ReasonInvalidDockerfile Reason = "InvalidDockerfile"
	// ReasonUnsupportedDockerfile means that Kaniko cannot make of a line what Docker does. Change the line as the
	// message says, or set `build.dockerfile.engine` to `BuildKit`.
	ReasonUnsupportedDockerfile Reason = "UnsupportedDockerfile"
	// ReasonBuildKitUnavailable means that the BuildKit daemon cannot be reached, or refuses the certificate. The
	// Build tries again. Check the daemon, and the chart's `imageBuilder.buildkit`.
	ReasonBuildKitUnavailable Reason = "BuildKitUnavailable"

	// ReasonStepFailed means that the Dockerfile or a buildpack failed. The message names the step and has the end
	// of its log.
	ReasonStepFailed Reason = "StepFailed"
	// ReasonUnsafeOutput means that the build left a link or a special file where the pushing step would read it.
	// Nothing was pushed; check the buildpack or the `RUN` step that made it.
	ReasonUnsafeOutput Reason = "UnsafeOutput"
	// ReasonBaselineRequired means that Kaniko or a buildpack builder runs as root, which the namespace's Pod Security level
	// forbids. Label the namespace `pod-security.kubernetes.io/enforce=baseline`, or use BuildKit or another builder.
	ReasonBaselineRequired Reason = "BaselineRequired"
)

// FixedElsewhere reports whether a Build that failed for this reason can succeed with the same spec, once
// something outside it has changed. An App repeats such a Build by itself.
func (r Reason) FixedElsewhere() bool {
	switch r {
	case ReasonImageNotFound, ReasonRepositoryNotFound, ReasonRegistryDenied, ReasonRegistryUnavailable,
		ReasonGitNotFound, ReasonGitDenied, ReasonGitUnavailable,
		ReasonBuildKitUnavailable, ReasonMissingConfig, ReasonRefused, ReasonBaselineRequired:
		return true
	default:
		return false
	}
}
