# One executable that needs no other file: see docs/static.md. It links the ordinary objects.
fs = import('fs')
ctype_file = '/usr/lib/locale/C.utf8/LC_CTYPE'
terminfo_folder = fs.exists('/lib/terminfo/x/xterm') ? '/lib/terminfo' : '/usr/share/terminfo'
if (
  get_option('b_sanitize') != 'none'
  or get_option('fuzz')
  or get_option('static_libraries').disabled()
  or not fs.exists(ctype_file)
  or not fs.exists(terminfo_folder / 'r/rxvt')
)
  subdir_done()
endif

# libarchive's own list would bring in libxml2 and ICU, for formats that tacho does not read.
plain_archives = ['-larchive', '-lcapstone', '-liberty', '-lm']
static_dependencies = [dependency('capstone').partial_dependency(includes: true)]
foreach package : command_packages
  static_dependencies += dependency(package, static: true)
endforeach
if not cc.links(
  'int main(void) { return 0; }',
  args: ['-static-pie', plain_archives],
  dependencies: static_dependencies,
  name: 'a static executable',
)
  subdir_done()
endif

replacements = []
foreach name : [
  '_nl_find_locale',
  'dlopen',
  'freeaddrinfo',
  'gai_strerror',
  'getaddrinfo',
  'getnameinfo',
  'getprotobynumber',
  'getpwnam_r',
  'getservbyname',
  'iconv_open',
  'memfd_create',
  'statx',
]
  replacements += '-Wl,--wrap=' + name
endforeach

# Never reached, so left out. libarchive's ciphers need a passphrase, and tacho gives none.
unreached = ['__archive_cryptor', '__archive_hmac']
# Capstone's other instruction sets have tables that would be relocated at every start.
foreach isa : 'ARM EVM M680X M68K Mips PPC Sparc SystemZ TMS320C64x XCore'.split()
  unreached += [isa + '_global_init', isa + '_option']
endforeach
foreach name : unreached
  replacements += '-Wl,--defsym=@0@=abort'.format(name)
endforeach

executable(
  'tacho',
  'libc.c',
  'listing.c',
  'locale.c',
  'offline.c',
  'old_kernel.c',
  'terminfo.c',
  main_source,
  kernel_source,
  transfer_source,
  pack_sources,
  include_directories: includes,
  c_args: [
    '-fPIE',
    '-DCTYPE_FILE="@0@"'.format(ctype_file),
    '-DTERMINFO_FOLDER="@0@"'.format(terminfo_folder),
  ],
  dependencies: static_dependencies,
  # By their paths, since link_with would add the shared libraries that they were built with.
  link_args: [replacements, command_part.full_path(), library_part.full_path(), plain_archives] + [
    '-static-pie',
    '-Wl,--fatal-warnings,--gc-sections,--strip-debug',
  ],
  link_depends: [command_part, library_part],
  build_by_default: get_option('tests'),
)
