# The lab's app image, for a cluster other than the lab: a web server on 8080 with /healthz.
FROM busybox:1.37
RUN mkdir /www && echo ok | tee /www/index.html >/www/healthz
CMD ["httpd", "-f", "-p", "8080", "-h", "/www"]
