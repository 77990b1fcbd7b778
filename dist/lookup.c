/* Linked into the static Linux programs. To look up a name, glibc would load the modules that
   /etc/nsswitch.conf lists, and crash in those of another glibc. These two are built in. */
#include <nss.h>

__attribute__((constructor)) static void use_built_in_lookups(void) {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
}
