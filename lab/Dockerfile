# Sets one of everything that a container inherits, so that tests can tell inherited from configured.
FROM scratch
COPY rootfs /
ARG VERSION
ENV PATH=/bin FROM_IMAGE=$VERSION
LABEL lab.version=$VERSION
WORKDIR /www
EXPOSE 80
# PID 1 ignores SIGTERM unless it asks for it. The trap covers the server, and STOPSIGNAL any command put in its place.
STOPSIGNAL SIGKILL
CMD ["/bin/sh", "-c", "trap 'exit 0' TERM INT; httpd -f -p 80 -h /www & wait $!"]
