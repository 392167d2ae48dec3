# The same program without CMake. For a private install, set PKG_CONFIG_PATH to its lib/pkgconfig.
LANEKIT_COMPILE := $(shell pkg-config --variable=compile lanekit)
CPPFLAGS += $(shell pkg-config --cflags lanekit)
LDLIBS += $(shell pkg-config --libs lanekit) -Wl,-rpath,$(shell pkg-config --variable=libdir lanekit)

quickstart: main.o reverse.o
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

main.o: reverse.h

reverse.o: reverse.c
	$(LANEKIT_COMPILE) $< -o $@

-include reverse.d
