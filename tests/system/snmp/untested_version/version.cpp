// Preloaded into a program, makes the installed Net-SNMP report a version that is not tested.

extern "C" const char* netsnmp_get_version() {
  return "5.90.1";
}
