FROM python:3.11-slim
ENV PYTHONUNBUFFERED=1 JURYROOM_DATA=/data JURYROOM_LOG=json
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source \
    && rm -r /source \
    && useradd --system --create-home juryroom \
    && install -d -o juryroom /data
USER juryroom
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["juryroom"]
CMD ["serve", "--host", "0.0.0.0"]
