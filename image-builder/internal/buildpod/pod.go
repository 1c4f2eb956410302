// Package buildpod turns a Build into its pods and cache volumes, and reads what became of them. It does no I/O.
package buildpod

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"quartet.dev/image-builder/internal/registry"
	"quartet.dev/image-builder/internal/source"
	"quartet.dev/image-builder/internal/step"
	"quartet.dev/model/v1alpha1"
)

// Settings are the operator's.
type Settings struct {
	Registry       registry.Settings
	RegistrySecret string
	Limits         source.Limits
	// Installation marks the tags that are pushed.
	Installation v1alpha1.InstallationID

	DevNode          string
	HelperImage      string
	HelperPullPolicy corev1.PullPolicy
	HelperPlatforms  []v1alpha1.Platform

	Builder, KanikoImage, WarmerImage string
	// Engine builds a Dockerfile whose Build names none.
	Engine   v1alpha1.DockerfileEngine
	BuildKit BuildKit

	Resources v1alpha1.Resources
	Placement v1alpha1.Placement
	Cache     v1alpha1.BuildCache
	Timeout   time.Duration
	// MaxTimeout keeps Builds that hang from holding the queue's places for ever. 0 is no limit.
	MaxTimeout time.Duration
}

// App returns the name that a Build shares its repository and its cache under.
func App(build *v1alpha1.Build) string {
	return cmp.Or(build.Labels[v1alpha1.LabelApp], build.Name)
}

// Tag returns the tag of a Build's image. A Build's name can come again, and some registries never move a tag.
func (s Settings) Tag(build *v1alpha1.Build) string {
	return s.Installation.Tag(build.Name + "-" + string(build.UID)[:8])
}

// Name returns the name of the pod for an attempt.
func Name(build *v1alpha1.Build, platform v1alpha1.Platform, attempt int32) string {
	// The Build's UID keeps it apart from the pods of an earlier Build of that name, and from an app's.
	_, arch := platform.Split()
	return v1alpha1.ChildName(v1alpha1.MaxName, build.Name, cmp.Or(arch, "any"), string(build.UID)[:5], strconv.Itoa(int(attempt)))
}

// Destination returns the repository that a Build pushes to, or "" if there is none.
func (s Settings) Destination(build *v1alpha1.Build) string {
	if build.Spec.Destination != "" || s.Registry.Repository == "" {
		return build.Spec.Destination
	}
	return s.Registry.Layout.AppRepository(s.Registry.Repository, build.Namespace, App(build))
}

// RegistrySecrets names the namespace's own registry Secret and then some pull Secrets, which is their order of precedence.
func (s Settings) RegistrySecrets(pullSecrets []corev1.LocalObjectReference) []string {
	var names []string
	for _, reference := range append([]corev1.LocalObjectReference{{Name: s.RegistrySecret}}, pullSecrets...) {
		if reference.Name != "" && !slices.Contains(names, reference.Name) {
			names = append(names, reference.Name)
		}
	}
	return names
}

// TimeoutOf returns how long a Build may take.
func (s Settings) TimeoutOf(build *v1alpha1.Build) time.Duration {
	switch asked := build.Spec.Build.Timeout; {
	case asked == nil:
		return s.Timeout
	case s.MaxTimeout == 0:
		return asked.Duration
	default:
		return min(asked.Duration, max(s.MaxTimeout, s.Timeout))
	}
}

// PlacementOf returns where a Build's pod may run: on the platform, or without one on any that the helper is for.
// Each field that the Build leaves out is the operator's.
func (s Settings) PlacementOf(build *v1alpha1.Build, platform v1alpha1.Platform) v1alpha1.Placement {
	placement := build.Spec.Build.Placement
	if len(placement.NodeSelector) == 0 {
		placement.NodeSelector = s.Placement.NodeSelector
	}
	if len(placement.Tolerations) == 0 {
		placement.Tolerations = s.Placement.Tolerations
	}
	placement.Affinity = cmp.Or(placement.Affinity, s.Placement.Affinity)

	// BuildKit's daemon does the work, so its client needs no particular kind of node.
	if inputs := build.Status.Inputs; platform == "" || inputs != nil && inputs.Engine == v1alpha1.EngineBuildKit {
		placement = placement.OnPlatforms(s.HelperPlatforms...)
	} else {
		placement = placement.OnPlatforms(platform)
	}
	if s.DevNode != "" {
		placement = placement.OnNode(s.DevNode)
		placement.Tolerations = append(placement.Tolerations, corev1.Toleration{
			Key: "node-role.kubernetes.io/control-plane", Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule,
		})
	}
	return placement
}

// Request is one pod of a Build whose inputs are resolved.
type Request struct {
	Build   *v1alpha1.Build
	Attempt v1alpha1.BuildPod
	// Claim is the cache volume, if the pod has one.
	Claim string
	// Previous is the app's last image, whose layers buildpacks can keep.
	Previous string
}

// Pod returns the pod. Its steps are init containers and then one container, so they run in order on one node.
func (s Settings) Pod(request Request) *corev1.Pod {
	build := request.Build.DeepCopy()
	request.Build = build
	d := &draft{Settings: s, Request: request, plan: s.plan(request), volumes: map[string]corev1.VolumeSource{}}

	user, group := v1alpha1.DefaultUser, v1alpha1.DefaultUser
	var steps []corev1.Container
	switch d.plan.Method {
	case v1alpha1.MethodPrebuilt:
		steps = []corev1.Container{d.helper(step.Resolve, d.registrySecrets()...)}
	case v1alpha1.MethodLayer:
		steps = d.layerSteps()
	case v1alpha1.MethodDockerfile:
		if d.plan.Dockerfile.Engine == v1alpha1.EngineBuildKit {
			steps = d.buildkitSteps()
			break
		}
		// The helper too, since only root can read what Kaniko writes.
		user, group = 0, 0
		steps = d.kanikoSteps()
	case v1alpha1.MethodBuildpacks:
		user, group = build.Status.Inputs.Builder.User, build.Status.Inputs.Builder.Group
		steps = d.buildpackSteps()
	}

	placement := s.PlacementOf(build, request.Attempt.Platform)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       build.Namespace,
			Name:            request.Attempt.Name,
			Labels:          map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy, v1alpha1.LabelBuild: build.Name},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(build, v1alpha1.GroupVersion.WithKind("Build"))},
		},
		Spec: corev1.PodSpec{
			InitContainers: steps[:len(steps)-1],
			Containers:     steps[len(steps)-1:],
			Volumes:        d.sortedVolumes(),
			RestartPolicy:  corev1.RestartPolicyNever,
			// The controller stops the pod sooner, if it is there to do so.
			ActiveDeadlineSeconds:         new(int64(s.TimeoutOf(build).Seconds()) + 60),
			TerminationGracePeriodSeconds: new(int64(2)),
			AutomountServiceAccountToken:  new(false),
			EnableServiceLinks:            new(false),
			NodeSelector:                  placement.NodeSelector,
			Tolerations:                   placement.Tolerations,
			Affinity:                      placement.Affinity,
			SecurityContext: &corev1.PodSecurityContext{
				RunAsUser:      &user,
				RunAsGroup:     &group,
				RunAsNonRoot:   new(user != 0),
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
		},
	}
	// Root needs no help to write the cache, and a Dockerfile would copy the set-group-ID bit into the image.
	if user != 0 && d.plan.Method != v1alpha1.MethodDockerfile {
		pod.Spec.SecurityContext.FSGroup = &group
		pod.Spec.SecurityContext.FSGroupChangePolicy = new(corev1.FSGroupChangeOnRootMismatch)
	}
	if app := build.Labels[v1alpha1.LabelApp]; app != "" {
		pod.Labels[v1alpha1.LabelApp] = app
	}
	if request.Claim != "" {
		pod.Labels[LabelCache] = s.CacheName(build, request.Attempt.Platform)
	}
	for _, name := range d.plan.RegistrySecrets {
		pod.Spec.ImagePullSecrets = append(pod.Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	return pod
}

func (s Settings) plan(request Request) step.Plan {
	build, inputs := request.Build, request.Build.Status.Inputs
	plan := step.Plan{
		Namespace:       build.Namespace,
		Method:          build.Spec.Method(),
		Registry:        s.Registry,
		RegistrySecrets: s.RegistrySecrets(build.Spec.ImagePullSecrets),
		Source:          v1alpha1.Source{Archive: inputs.Archive, Image: build.Spec.Source.Image},
		Limits:          s.Limits,
		Date:            source.Date(build),
		Base:            inputs.Base,
		Platforms:       request.Attempt.Platforms(),
		Destination:     s.Destination(build),
	}
	if git := build.Spec.Source.Git; git != nil {
		plan.Source.Git = &v1alpha1.GitSource{URL: git.URL, Ref: build.Status.Commit, Path: git.Path}
	}
	for _, variable := range variables(build) {
		plan.Variables = append(plan.Variables, variable.Name)
	}
	for _, binding := range build.Spec.Build.Bindings {
		plan.Bindings = append(plan.Bindings, binding.Name)
	}
	if builder := inputs.Builder; builder != nil {
		plan.Base, plan.Tag = runImage(build), s.Installation.Tag(request.Attempt.Name)
		plan.Buildpacks = cmp.Or(build.Spec.Build.Buildpacks.DeepCopy(), &v1alpha1.BuildpacksMethod{})
		plan.Buildpacks.Builder = builder.Image
	}
	if dockerfile := build.Spec.Build.Dockerfile; dockerfile != nil {
		plan.Dockerfile = &v1alpha1.DockerfileMethod{Path: dockerfile.Path, Target: dockerfile.Target, Engine: inputs.Engine}
		plan.Bases = pins(build)
		if request.Claim != "" {
			plan.CacheSize = s.CacheOf(build).Size.Value()
		}
	}
	return plan
}

// variables returns what the app's build code is given, with the values escaped.
func variables(build *v1alpha1.Build) []corev1.EnvVar {
	options := build.Spec.Build
	if method := build.Spec.Method(); method != v1alpha1.MethodBuildpacks && method != v1alpha1.MethodDockerfile {
		return nil
	}
	// A Secret that appears after the inputs were resolved must not change the image.
	all := slices.DeleteFunc(slices.Clone(options.Env), func(v corev1.EnvVar) bool { return slices.Contains(build.Status.Inputs.Unset, v.Name) })
	if options.Dockerfile != nil {
		for name, value := range options.Dockerfile.Args {
			all = append(all, corev1.EnvVar{Name: name, Value: value})
		}
	}
	if len(options.Bindings) > 0 {
		all = append(all, corev1.EnvVar{Name: v1alpha1.EnvBindingRoot, Value: bindingRoot(build)})
	}
	all = v1alpha1.LiteralEnv(all)
	slices.SortFunc(all, func(a, b corev1.EnvVar) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// bindingRoot is, for buildpacks, where those that ignore the variable look.
func bindingRoot(build *v1alpha1.Build) string {
	if build.Spec.Method() == v1alpha1.MethodBuildpacks {
		return "/platform/bindings"
	}
	return step.BindingsDir
}

// draft is a pod in the making. Asking it for a mount also adds the volume.
type draft struct {
	Settings
	Request
	plan    step.Plan
	volumes map[string]corev1.VolumeSource
}

func (d *draft) container(name, image string, mounts ...corev1.VolumeMount) corev1.Container {
	return corev1.Container{
		Name:                     name,
		Image:                    image,
		VolumeMounts:             mounts,
		Resources:                d.Build.Spec.Build.Resources.WithDefaults(d.Resources).Requirements(),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

// helper returns a step that runs in our own image.
func (d *draft) helper(name string, mounts ...corev1.VolumeMount) corev1.Container {
	container := d.container(name, d.HelperImage, mounts...)
	container.ImagePullPolicy = d.HelperPullPolicy
	container.Args = []string{step.Command, name}
	container.Env = []corev1.EnvVar{d.planVariable()}
	container.SecurityContext.ReadOnlyRootFilesystem = new(true)
	return container
}

// wrap puts the helper, which the fetch step has copied, around the command of a step in someone else's image.
func (d *draft) wrap(container corev1.Container) corev1.Container {
	container.Command = slices.Concat([]string{step.Program, step.Command, container.Name}, container.Command)
	container.Env = append(container.Env, d.planVariable())
	return container
}

func (d *draft) planVariable() corev1.EnvVar {
	text, _ := json.Marshal(d.plan) // It holds nothing that JSON cannot.
	return corev1.EnvVar{Name: step.EnvPlan, Value: v1alpha1.Literal(string(text))}
}

// proxyVariables tells a program that is not ours of the proxies. The helper has them in its plan.
func (d *draft) proxyVariables() []corev1.EnvVar {
	var env []corev1.EnvVar
	values := d.Registry.Proxy.Variables()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, corev1.EnvVar{Name: name, Value: v1alpha1.Literal(values[name])})
	}
	return env
}

func (d *draft) variableValues() []corev1.EnvVar {
	values := variables(d.Build)
	for i := range values {
		values[i].Name = step.EnvVariable(i)
	}
	return values
}

// fetch returns the step that gets the source, and the only one that sees the git Secret.
func (d *draft) fetch(mounts ...corev1.VolumeMount) corev1.Container {
	mounts = append(mounts, d.scratch("source", d.plan.SourceDir()), d.scratch("tools", step.ToolsDir), d.scratch("tmp", "/tmp"))
	mounts = append(mounts, d.registrySecrets()...)
	if git := d.Build.Spec.Source.Git; git != nil && git.SecretName != "" {
		mounts = append(mounts, d.secret("git", step.GitSecretDir, corev1.SecretVolumeSource{SecretName: git.SecretName}))
	}
	return d.helper(step.Fetch, mounts...)
}

func (d *draft) layerSteps() []corev1.Container {
	if d.plan.Source.Archive != "" {
		return []corev1.Container{d.helper(step.Layer, d.registrySecrets()...)}
	}
	mounts := append(d.registrySecrets(), readOnly(d.scratch("source", step.SourceDir)), d.tools(), d.scratch("tmp", "/tmp"))
	return []corev1.Container{d.fetch(), d.helper(step.Layer, mounts...)}
}
