# What a tool can make again, so that no copy is kept of it. Names are globs.

# Folders and files that never hold anything else.
always: >-
  node_modules bower_components jspm_packages .pnpm-store .next .nuxt .svelte-kit .angular .turbo
  .parcel-cache .vite .docusaurus .nyc_output .eslintcache *.tsbuildinfo
  __pycache__ *.pyc *.pyo .venv .tox .nox .eggs *.egg-info .mypy_cache .pytest_cache .ruff_cache
  .hypothesis htmlcov .coverage
  .gradle .dart_tool .stack-work dist-newstyle .zig-cache zig-cache CMakeFiles DerivedData
  .sass-cache .jekyll-cache .DS_Store index.lock

# Folders with one of these files in them.
marked_by: pyvenv.cfg CACHEDIR.TAG

# Names that people also give to their own work. They are left out only where git ignores them.
# Elsewhere, what is small is kept, and the rest earns no question.
if_ignored: >-
  build cmake-build-* _build .build dist target obj vendor deps Pods Carthage venv coverage .cache
  _site storybook-static zig-out .terraform .serverless .expo playwright-report test-results
  *.o *.class

# Names that say even less: what is small is kept, even where git ignores it.
perhaps: out bin .output
