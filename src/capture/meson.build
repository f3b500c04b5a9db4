command_sources += files(
)
