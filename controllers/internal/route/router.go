package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"quartet.dev/controllers/internal/child"
	"quartet.dev/model/v1alpha1"
)

// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=httproutes,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=gateways,verbs=list;watch

// Router keeps the HTTPRoutes of Apps.
type Router struct {
	Client  child.Client
	Gateway Gateway
	// Domain gives Apps their default hosts, if it is set.
	Domain string

	// cache holds the Gateway and all HTTPRoutes, once the cluster has those kinds.
	cache atomic.Pointer[cache.Cache]
}

// Result is an App's condition Routed, and its URL. The zero value stands for an App that wants no routes.
type Result struct {
	v1alpha1.Cause
	Status metav1.ConditionStatus
	URL    string
	// Retry is true if no watch will tell when the cause has gone.
	Retry bool
}

func failed(reason v1alpha1.Reason, format string, args ...any) Result {
	return Result{Status: metav1.ConditionFalse, Cause: v1alpha1.Cause{Reason: reason, Message: fmt.Sprintf(format, args...)}}
}

// Sync gives an App the HTTPRoutes that it may have, and removes its others. backends are by process.
func (r *Router) Sync(ctx context.Context, app *v1alpha1.App, backends map[string]Backend) (Result, error) {
	_, hasWeb := backends[v1alpha1.WebProcess]
	routes := Wanted(app, r.Domain, hasWeb)
	connected := r.cache.Load()
	switch {
	case connected == nil && len(routes) == 0:
		return Result{}, nil
	case r.Gateway.Name == "":
		return failed(v1alpha1.ReasonGatewayUnavailable, "the installation has no Gateway: set the chart's gateway.name"), nil
	case connected == nil:
		return failed(v1alpha1.ReasonGatewayUnavailable, "Gateway API is not installed in this cluster"), nil
	}
	reader := *connected

	var existing gatewayv1.HTTPRouteList
	if err := reader.List(ctx, &existing, child.Of(app)); err != nil {
		return Result{}, err
	}
	wanted, faults := desired(app, routes, backends, existing.Items, r.Gateway)
	var results []Result
	if len(faults) > 0 {
		results = append(results, failed(v1alpha1.ReasonInvalidSpec, "%s", strings.Join(faults, "; ")))
	}
	for i := range wanted {
		result, err := r.syncHost(ctx, reader, &wanted[i], child.Named(existing.Items, wanted[i].Name))
		if obstacle, ok := errors.AsType[*child.Obstacle](err); ok {
			result = Result{Status: metav1.ConditionFalse, Cause: obstacle.Cause, Retry: true}
		} else if err != nil {
			return Result{}, err
		}
		results = append(results, result)
	}
	for _, route := range existing.Items {
		if child.Named(wanted, route.Name) == nil {
			if err := r.Client.Remove(ctx, &route); err != nil {
				return Result{}, err
			}
		}
	}
	return combine(results), nil
}

func (r *Router) syncHost(ctx context.Context, reader client.Reader, wanted, existing *gatewayv1.HTTPRoute) (Result, error) {
	var gateway gatewayv1.Gateway
	if err := reader.Get(ctx, r.Gateway.NamespacedName, &gateway); apierrors.IsNotFound(err) {
		return failed(v1alpha1.ReasonGatewayUnavailable, "Gateway %s does not exist", r.Gateway), nil
	} else if err != nil {
		return Result{}, err
	}
	var candidates []gatewayv1.HTTPRoute
	for _, key := range hostKeys(string(wanted.Spec.Hostnames[0])) {
		var routes gatewayv1.HTTPRouteList
		if err := reader.List(ctx, &routes, client.MatchingFields{hostIndex: key}, client.UnsafeDisableDeepCopy); err != nil {
			return Result{}, err
		}
		candidates = append(candidates, routes.Items...)
	}

	var results []Result
	rules, refusal := rivalsOf(wanted, candidates, gateway.Spec.Listeners, r.Gateway.NamespacedName, r.Domain).allow(wanted, existing)
	if refusal != "" {
		results = append(results, failed(v1alpha1.ReasonHostTaken, "%s", refusal))
	}
	wanted.Spec.Rules = rules

	var err error
	switch {
	case len(rules) == 0 && existing == nil:
		return combine(results), nil
	case len(rules) == 0:
		return combine(results), r.Client.Remove(ctx, existing)
	case existing == nil:
		existing, err = wanted, r.Client.AddOrAdopt(ctx, wanted)
	case equality.Semantic.DeepEqual(existing.Spec, wanted.Spec):
		err = r.Client.Relabel(ctx, existing, wanted.Labels)
	default:
		existing.Spec = wanted.Spec
		err = r.Client.Replace(ctx, existing, wanted.Labels)
	}
	if err != nil {
		return Result{}, err
	}
	return combine(append(results, observe(existing, gateway.Spec.Listeners, r.Gateway))), nil
}

// combine returns the worst of the results, with the first URL.
func combine(results []Result) Result {
	if len(results) == 0 {
		return Result{}
	}
	order := []metav1.ConditionStatus{metav1.ConditionFalse, metav1.ConditionUnknown, metav1.ConditionTrue}
	worst := slices.MinFunc(results, func(a, b Result) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	worst.URL = ""
	for _, result := range results {
		worst.URL = cmp.Or(worst.URL, result.URL)
		worst.Retry = worst.Retry || result.Retry
	}
	return worst
}
