export function show(src) {
  document.body.append(Object.assign(new Image(), { src }));
}

show("data:,");
