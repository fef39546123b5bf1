document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
const calls = document.querySelector("#calls");
SwaggerUIBundle({
  domNode: calls,
  url: calls.dataset.schema,
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false,
  validatorUrl: null,
});
