main_source = files('main.c')
command_sources += files(
)
