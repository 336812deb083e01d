"""The bundles of ftllexengine and fluent.runtime, against reference resolvers and their documented limits."""

from fuzz_common import Fuzzer, instrument

with instrument(
    "ftllexengine.runtime",
    "ftllexengine.core",
    "ftllexengine.diagnostics",
    "ftllexengine.integrity",
    "ftllexengine.localization",
    "fluent.runtime",
):
    import ftllexengine.localization.boot
    import ftllexengine.runtime.async_bundle
    import ftllexengine.runtime.bundle  # noqa: F401

    from fuzz_atheris.patterns.runtime import bundle, formatting, security

fuzzer = Fuzzer("runtime", suffix=".ftl", warn_above={"errors": 0.8})

WEIGHTS = {
    formatting.core_runtime: 40,
    formatting.strict_mode: 20,
    formatting.caching: 15,
    formatting.concurrent: 10,
    formatting.differential: 5,
    security.security_recursion: 2.5,
    security.security_memory: 2,
    security.security_cache_poison: 1.5,
    security.security_function_inject: 1.2,
    security.security_locale_explosion: 0.8,
    security.security_expansion_budget: 0.8,
    security.security_dag_expansion: 0.7,
    security.security_dict_functions: 0.5,
    bundle.resource_loading: 5,
    bundle.source_limits: 2,
    bundle.invalid_requests: 3,
    bundle.queries: 3,
    bundle.frozen_errors: 2,
    formatting.fallback_chain: 4,
    formatting.number_and_date_options: 5,
    formatting.written_resource: 3,
    bundle.async_twin: 3,
    bundle.async_admission: 1,
    bundle.booting_from_files: 3,
    bundle.diagnostic_formats: 1,
}
for pattern, weight in WEIGHTS.items():
    fuzzer.pattern(weight, raw=pattern is formatting.written_resource)(pattern)

if __name__ == "__main__":
    fuzzer.main()
