"""The plain binary, as `cargo install` builds it."""

import main_job


def test_the_binary_transforms_explains_and_serves(install, wheel, binary):
    main_job.fit(install(wheel).command)
    main_job.check_without_python(binary)
