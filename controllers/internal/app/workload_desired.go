package app

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"quartet.dev/controllers/internal/child"
	"quartet.dev/controllers/internal/release"
	"quartet.dev/model/v1alpha1"
)

// processLabels select the instances of a process.
func processLabels(app *v1alpha1.App, process string) labels.Set {
	return labels.Set{v1alpha1.LabelApp: app.Name, v1alpha1.LabelProcess: process}
}

func workloadMeta(app *v1alpha1.App, process string, release int64) metav1.ObjectMeta {
	return childMeta(app, v1alpha1.ChildName(v1alpha1.MaxStatefulSetName, app.Name, process),
		labels.Set{v1alpha1.LabelProcess: process, v1alpha1.LabelRelease: strconv.FormatInt(release, 10)})
}

// desiredWorkloads returns an App's AppWorkloads on its current release, in the order of their processes.
func desiredWorkloads(seen *observed, releases releaseStep, settings Settings) []v1alpha1.AppWorkload {
	app, existing := seen.app, seen.workloads
	specs := map[string]v1alpha1.AppWorkloadSpec{}
	if releases.current == nil {
		// The release was deleted. Until another passes, what runs stays as it is, and can still be scaled.
		for _, workload := range existing {
			specs[workload.Labels[v1alpha1.LabelProcess]] = workload.Spec
		}
	} else {
		specs = releaseWorkloads(app, releases, existing, settings)
	}

	var workloads []v1alpha1.AppWorkload
	for _, process := range slices.Sorted(maps.Keys(specs)) {
		workloads = append(workloads, desiredWorkload(seen, process, specs[process]))
	}
	return workloads
}

// desiredWorkload returns a process's workload, with the settings that follow the App and no release. The spec's
// own scaling counts only if the App does not list the process.
func desiredWorkload(seen *observed, process string, spec v1alpha1.AppWorkloadSpec) v1alpha1.AppWorkload {
	meta := workloadMeta(seen.app, process, spec.Release)
	spec.Scaling = desiredScaling(seen, process, spec, child.Named(seen.workloads, meta.Name))
	spec.Rollout.RolloutPace = seen.app.Spec.Rollout.RolloutPace
	return v1alpha1.AppWorkload{ObjectMeta: meta, Spec: spec}
}

// desiredScaling returns the scaling of a process's workload. existing may be nil.
func desiredScaling(seen *observed, process string, spec v1alpha1.AppWorkloadSpec, existing *v1alpha1.AppWorkload) v1alpha1.Scaling {
	app, written := seen.app, spec.Scaling
	if listed, is := app.Spec.Processes[process]; is || process == v1alpha1.WebProcess {
		written = listed.Scaling
	}
	scaling := v1alpha1.Scaling{Replicas: new(written.WantedReplicas()), Surge: written.Surge}
	if scaling.Surge == nil && len(spec.SingleNodeClaims) > 0 {
		scaling.Surge = new(false)
	}
	switch {
	case app.Spec.Stopped:
		scaling.Replicas = new(int32(0))
	case !autoscales(seen, process):
	case existing != nil && existing.Spec.WantedReplicas() > 0:
		// The number is the autoscaler's.
		scaling.Replicas = existing.Spec.Replicas
	default:
		// An autoscaler takes 0 as the sign to leave a workload alone.
		scaling.Replicas = new(minReplicas(written.Autoscale))
	}
	return scaling
}

// releaseWorkloads returns the specs of those of the current release's processes that run.
func releaseWorkloads(app *v1alpha1.App, releases releaseStep, existing []v1alpha1.AppWorkload, settings Settings) map[string]v1alpha1.AppWorkloadSpec {
	current := releases.current.Spec
	specs := map[string]v1alpha1.AppWorkloadSpec{}
	for process := range current.Processes {
		spec := workloadSpec(app, current, process, releases.restartToken, settings)
		_, runs := app.Spec.Processes[process]
		if runs = runs || process == v1alpha1.WebProcess; !runs {
			spec.Scaling, runs = unlistedScaling(app, releases, process, child.Named(existing, workloadMeta(app, process, current.Number).Name))
		}
		if runs {
			specs[process] = spec
		}
	}
	return specs
}

// unlistedScaling says whether and how a process of the current release runs although the App does not list it.
// workload may be nil.
func unlistedScaling(app *v1alpha1.App, releases releaseStep, process string, workload *v1alpha1.AppWorkload) (scaling v1alpha1.Scaling, runs bool) {
	current := releases.current.Spec
	wentBack := app.Spec.PinnedRelease == current.Number || releases.rolledBackFrom != 0
	if release.FromImage(current, process) {
		runs = workload != nil && awaitsRelease(app, current)
	} else {
		// To remove a process that the App defined is part of a later release, which may never pass, and which a
		// rollback or a revert undoes.
		runs = wentBack || workload != nil && !releases.final
	}

	// With no workload left to say, it may be one that must never run twice.
	scaling.Surge = new(false)
	if workload != nil {
		scaling = workload.Spec.Scaling
	}
	// It may have been stopped with the App, or for its new name. The App has no replicas for it to go back to.
	if wentBack && scaling.WantedReplicas() == 0 {
		scaling.Replicas = nil
	}
	return scaling, runs
}

// workloadSpec returns the spec that runs a process on a release, without its scaling.
func workloadSpec(app *v1alpha1.App, of v1alpha1.ReleaseSpec, process, restartToken string, settings Settings) v1alpha1.AppWorkloadSpec {
	spec := release.Workload(of, process, settings.RegistrySecret)
	spec.ControllerName = settings.WorkloadController
	if restartToken != "" {
		others := slices.DeleteFunc(spec.Env, func(v corev1.EnvVar) bool { return v.Name == v1alpha1.EnvRestart })
		spec.Env = slices.Concat(others, []corev1.EnvVar{{Name: v1alpha1.EnvRestart, Value: restartToken}})
		// The token covers the App's own Secret, which this release may not know.
		spec.Environment = release.WithEnvSecret(spec.Environment, app)
	}
	return spec
}

// restartTokenOf returns the token that workloadSpec gave a workload, or "".
func restartTokenOf(workload *v1alpha1.AppWorkload) string {
	for _, variable := range workload.Spec.Env {
		if variable.Name == v1alpha1.EnvRestart {
			return variable.Value
		}
	}
	return ""
}
