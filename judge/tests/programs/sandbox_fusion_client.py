"""SandboxFusion's own client, on the server at the URL that it is given."""

import base64
import sys

from sandbox_fusion import RunCodeRequest, run_code


def run(code, language="python", **more):
    request = RunCodeRequest(code=code, language=language, **more)
    return run_code(request, endpoint=sys.argv[1], max_attempts=1)


done = run("print(int(input()) + 1)", stdin="4\n")
assert (done.status, done.run_result.stdout, done.compile_result) == ("Success", "5\n", None), done
done = run("cat data/a.txt; exit 3", "bash", files={"data/a.txt": base64.b64encode(b"hi").decode()})
assert (done.status, done.run_result.stdout, done.run_result.return_code) == ("Failed", "hi", 3), (
    done
)
done = run("def f(:")
assert done.status == "Failed" and "SyntaxError" in done.run_result.stderr, done
done = run("import time; time.sleep(60)", run_timeout=0.3)
assert (done.status, done.run_result.status) == ("Failed", "TimeLimitExceeded"), done
done = run("int main( {", "cpp")
assert (done.status, done.compile_result.return_code, done.run_result) == ("Failed", 1, None), done
for words, more in [("fetch_files", {"fetch_files": ["a"]}), ("`lean`", {"language": "lean"})]:
    try:
        run("1", **more)
    except Exception as error:  # noqa: BLE001
        assert words in str(error), error
    else:
        raise AssertionError(words)
print("all passed")
