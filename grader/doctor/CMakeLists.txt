add_library(doctor STATIC cards.c check.c child.c doctor.c native.c remedies.c sample.c text.c tools.c)
target_link_libraries(doctor PUBLIC grader)

# Checks are only slower without it, so a failure does not stop the build.
add_custom_target(prepared ALL COMMAND cudagrade doctor --prepare || true)
