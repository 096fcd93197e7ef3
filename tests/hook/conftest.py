"""One installation for each module, with its gate in this process."""

import shutil

import pytest


@pytest.fixture(scope="module")
def module_host(make_module_host):
    return make_module_host("version: 1\n", in_process=True)


@pytest.fixture
def under(module_host):
    """`under(policy, prompt)` gives the module's host, in a new conversation under that policy."""
    env = dict(module_host.env)

    def start(policy, prompt="Hello"):
        text = policy if "version:" in policy else f"version: 1\n{policy}"
        module_host.write(module_host.policy_file, text)
        module_host.new_conversation()
        if prompt:
            module_host.prompt(prompt)
        return module_host

    yield start
    module_host.env, module_host.mode = env, "default"
    shutil.rmtree(module_host.project / ".gatekeeper", ignore_errors=True)
