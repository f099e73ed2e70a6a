"""Jupyter's own tests of a kernel, which check each message against the protocol's schema."""

import jupyter_kernel_test


class TestConformance(jupyter_kernel_test.KernelTests):
    kernel_name = "rgs"
    language_name = "rgs"
    file_extension = ".rgs"
    code_hello_world = 'print "hello, world"'
    code_generate_error = "nonesuch + 1"
    code_inspect_sample = "ols"
    completion_samples = ({"text": "load cred", "matches": {"credit"}},)
    complete_code_samples = ("1", "", "y ~ a + b", "for i in seq(1, 3) {\n  print i\n}")
    incomplete_code_samples = ("y ~ a +", "for i in seq(1, 3) {", "mean(1,")
    invalid_code_samples = ("1 + )", "x = = 2")
    code_execute_result = (
        {"code": "6 * 7", "result": "42"},
        {"code": "[1, 2]", "result": "[1, 2]"},
        {"code": "load credit\nBalance ~ Rating", "mime": "text/html"},
    )
    code_display_data = (
        {"code": "load credit\nplot Balance ~ Rating", "mime": "image/png"},
        {"code": "#' Some *prose*", "mime": "text/markdown"},
    )
    supported_history_operations = ("tail", "range", "search")
    code_history_pattern = "6 ? 7*"
    code_stderr = "load credit\nderive root = sqrt(Age - 30)"
