package imagebuilder

import (
	"context"
	"errors"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"quartet.dev/image-builder/internal/access"
	"quartet.dev/image-builder/internal/buildpod"
	"quartet.dev/image-builder/internal/cleanup"
	"quartet.dev/image-builder/internal/registry"
	"quartet.dev/model/v1alpha1"
)

// installationID returns "" where there is no chart. The chart lets every account read its ConfigMap.
func installationID(ctx context.Context, api client.Reader) (v1alpha1.InstallationID, error) {
	var published corev1.ConfigMap
	key := client.ObjectKey{Namespace: v1alpha1.InstallationNamespace, Name: v1alpha1.InstallationName}
	switch err := api.Get(ctx, key, &published); {
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
		ctrl.LoggerFrom(ctx).Info("Tags get no installation ID until a restart, so no clean-up will delete them", "reason", err.Error())
	case err != nil:
		return "", fmt.Errorf("reading the ConfigMap %s: %w", key, err)
	}
	return v1alpha1.InstallationIDOf(published.UID), nil
}

// setupCleanup registers the sweeper, and returns the gate that Builds must pass. That is nil if the clean-up is off.
func setupCleanup(mgr ctrl.Manager, o Options, settings buildpod.Settings) (*cleanup.Gate, error) {
	mode := v1alpha1.CleanupMode(o.RegistryCleanupMode)
	if !mode.Enabled() {
		return nil, nil
	}
	namespace := os.Getenv("QUARTET_POD_NAMESPACE")
	if namespace == "" || settings.Installation == "" {
		return nil, fmt.Errorf("--registry-cleanup-mode: %s needs $QUARTET_POD_NAMESPACE and the ConfigMap %s/%s, which the chart provides",
			mode, v1alpha1.InstallationNamespace, v1alpha1.InstallationName)
	}
	logins := &access.Reader{Settings: settings, API: mgr.GetAPIReader(), Transport: settings.Registry.Transport()}
	sweeper := &cleanup.Sweeper{
		Settings:  settings,
		Mode:      mode,
		KeepFor:   o.RegistryCleanupKeepFor,
		Namespace: namespace,
		Watched:   o.WatchNamespaces,
		Reader:    mgr.GetAPIReader(),
		Writer:    mgr.GetClient(),
		Gate:      cleanup.NewGate(settings),
		Login: func(ctx context.Context, namespace string) (*registry.Client, error) {
			return logins.NamespaceClient(ctx, namespace)
		},
	}
	return sweeper.Gate, errors.Join(cleanup.RegisterMetrics(), mgr.Add(sweeper))
}
