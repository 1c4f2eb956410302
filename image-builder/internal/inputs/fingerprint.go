package inputs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"quartet.dev/image-builder/internal/fault"
	"quartet.dev/model/v1alpha1"
)

// fingerprint gathers all that shapes an image. The order of the additions does not matter.
type fingerprint [][sha256.Size]byte

func (f *fingerprint) add(parts ...string) {
	*f = append(*f, sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func addAll[V string | []byte](f *fingerprint, kind string, values map[string]V) {
	for key, value := range values {
		f.add(kind, key, string(value))
	}
}

func (f fingerprint) sum() string {
	hash := sha256.New()
	for _, part := range slices.SortedFunc(slices.Values(f), func(a, b [sha256.Size]byte) int { return slices.Compare(a[:], b[:]) }) {
		hash.Write(part[:])
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// environment adds the build's variables and bindings by their values. A Secret's UID goes in too, so that someone
// who may read Builds but not Secrets cannot test guesses against the fingerprint.
func (r *resolver) environment(ctx context.Context) error {
	options := r.build.Spec.Build
	if method := r.build.Spec.Method(); method != v1alpha1.MethodBuildpacks && method != v1alpha1.MethodDockerfile {
		// These run nothing that could read them.
		return nil
	}
	if options.Dockerfile != nil {
		for name := range maps.Keys(options.Dockerfile.Args) {
			if !validVariable(name) {
				return fault.New(v1alpha1.ReasonInvalidSpec, "build.dockerfile.args: %q is not the name of an argument", name)
			}
		}
	}
	for _, variable := range options.Env {
		value, err := r.value(ctx, variable)
		if err != nil {
			return fmt.Errorf("build.env %q: %w", variable.Name, err)
		}
		r.print.add("env", variable.Name, value)
	}
	for _, binding := range options.Bindings {
		var secret corev1.Secret
		if err := r.Read(ctx, r.build.Namespace, "Secret", binding.SecretName, &secret); err != nil {
			return fmt.Errorf("build.bindings %q: %w", binding.Name, err)
		}
		r.print.add("binding", binding.Name, string(secret.UID))
		addAll(&r.print, "binding "+binding.Name, secret.Data)
	}
	return nil
}

// validVariable allows what can be both a file's name, for buildpacks, and the start of NAME=value.
func validVariable(name string) bool {
	return name != "" && name != "." && name != ".." && len(name) <= 255 && !strings.ContainsAny(name, "/=\x00")
}

func (r *resolver) value(ctx context.Context, variable corev1.EnvVar) (string, error) {
	var (
		value, missing  string
		found, optional bool
		err             error
	)
	switch from := variable.ValueFrom; {
	case !validVariable(variable.Name):
		return "", fault.New(v1alpha1.ReasonInvalidSpec, "that is not the name of a variable")
	case from == nil:
		return "=" + variable.Value, nil
	case from.SecretKeyRef != nil:
		var secret corev1.Secret
		key := from.SecretKeyRef
		err = r.Read(ctx, r.build.Namespace, "Secret", key.Name, &secret)
		_, found = secret.Data[key.Key]
		value, optional = string(secret.UID)+"="+string(secret.Data[key.Key]), key.Optional != nil && *key.Optional
		missing = fmt.Sprintf("Secret %s has no key %q", key.Name, key.Key)
	case from.ConfigMapKeyRef != nil:
		var configMap corev1.ConfigMap
		key := from.ConfigMapKeyRef
		err = r.Read(ctx, r.build.Namespace, "ConfigMap", key.Name, &configMap)
		_, found = configMap.Data[key.Key]
		value, optional = "="+configMap.Data[key.Key], key.Optional != nil && *key.Optional
		missing = fmt.Sprintf("ConfigMap %s has no key %q", key.Name, key.Key)
	default:
		// Only the pod will know the value, so no other Build can be said to share it.
		return string(r.build.UID), nil
	}

	if err == nil && !found {
		err = fault.New(v1alpha1.ReasonMissingConfig, "%s", missing)
	}
	if optional && fault.Reason(err) == v1alpha1.ReasonMissingConfig {
		r.Inputs.Unset = append(r.Inputs.Unset, variable.Name)
		return "", nil
	}
	return value, err
}
