// Package access reaches Secrets, registries and git servers for a Build, with what its own namespace holds.
package access

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"quartet.dev/image-builder/internal/buildpod"
	"quartet.dev/image-builder/internal/cleanup"
	"quartet.dev/image-builder/internal/fault"
	"quartet.dev/image-builder/internal/git"
	"quartet.dev/image-builder/internal/registry"
	"quartet.dev/model/v1alpha1"
)

// +kubebuilder:rbac:groups="",resources=secrets;configmaps,verbs=get

// Reader keeps nothing between calls, so a changed Secret counts at once.
type Reader struct {
	buildpod.Settings
	// API reads what is too secret, or too seldom needed, to cache.
	API       client.Reader
	Transport http.RoundTripper
	// Cleanup is nil unless the registry is swept.
	Cleanup *cleanup.Gate
}

// RegistryClient returns a client with the logins of a Build's own namespace, read afresh.
func (r *Reader) RegistryClient(ctx context.Context, build *v1alpha1.Build) (*registry.Client, error) {
	if err := r.Cleanup.Enter(ctx, build); err != nil {
		return nil, err
	}
	return r.NamespaceClient(ctx, build.Namespace, build.Spec.ImagePullSecrets...)
}

// NamespaceClient returns a client with a namespace's own login, and then those of some pull Secrets.
func (r *Reader) NamespaceClient(ctx context.Context, namespace string, pullSecrets ...corev1.LocalObjectReference) (*registry.Client, error) {
	c := &registry.Client{Settings: r.Registry, Transport: r.Transport, Namespace: namespace}
	for _, secretName := range r.RegistrySecrets(pullSecrets) {
		var secret corev1.Secret
		switch err := r.Read(ctx, namespace, "Secret", secretName, &secret); {
		case fault.Reason(err) == v1alpha1.ReasonMissingConfig:
			c.Missing = append(c.Missing, secretName)
		case err != nil:
			return nil, err
		default:
			if err := c.AddSecret(secretName, secret.Data); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// Repository returns where a Build pushes, if it may.
func (r *Reader) Repository(c *registry.Client, build *v1alpha1.Build) (name.Repository, error) {
	repository := r.Destination(build)
	if repository == "" {
		return name.Repository{}, fault.New(v1alpha1.ReasonMissingConfig, "there is nowhere to push: set the chart's registry.repository, or spec.destination")
	}
	return c.Destination(repository)
}

// LatestCommit returns where a Build's git ref points now.
func (r *Reader) LatestCommit(ctx context.Context, build *v1alpha1.Build) (string, error) {
	source := build.Spec.Source.Git
	secret, err := r.GitSecret(ctx, build)
	if err != nil {
		return "", err
	}
	remote := git.Remote{URL: source.URL, Secret: secret, Allowed: r.Registry.Allowed, CABundle: r.Registry.CABundle, Proxy: r.Registry.Proxy}
	return remote.Resolve(ctx, source.Ref)
}

// GitSecret returns the login for a Build's git server, or nil if it names none.
func (r *Reader) GitSecret(ctx context.Context, build *v1alpha1.Build) (map[string][]byte, error) {
	secretName := build.Spec.Source.Git.SecretName
	if secretName == "" {
		return nil, nil
	}
	var secret corev1.Secret
	err := r.Read(ctx, build.Namespace, "Secret", secretName, &secret)
	return secret.Data, err
}

// Read gets a Secret or a ConfigMap from the API server.
func (r *Reader) Read(ctx context.Context, namespace, kind, objectName string, into client.Object) error {
	if len(validation.IsDNS1123Subdomain(objectName)) > 0 {
		return fault.New(v1alpha1.ReasonInvalidSpec, "%q is not the name of a %s", objectName, kind)
	}
	switch err := r.API.Get(ctx, client.ObjectKey{Namespace: namespace, Name: objectName}, into); {
	case apierrors.IsNotFound(err):
		return fault.New(v1alpha1.ReasonMissingConfig, "%s %s does not exist in namespace %s", kind, objectName, namespace)
	case err != nil:
		return fmt.Errorf("reading %s %s: %w", kind, objectName, err)
	default:
		return nil
	}
}

// BuilderOf returns the buildpack builder that a Build names, or else the installation's.
func (r *Reader) BuilderOf(build *v1alpha1.Build) string {
	if buildpacks := build.Spec.Build.Buildpacks; buildpacks != nil && buildpacks.Builder != "" {
		return buildpacks.Builder
	}
	return r.Builder
}
