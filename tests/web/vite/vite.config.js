export default {
  base: "./",
  build: {
    assetsInlineLimit: 0,
    rollupOptions: { input: ["index.html", "about.html"], external: ["plot"] },
  },
};
