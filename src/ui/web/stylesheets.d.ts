// An entry imports its stylesheet, and the bundler writes it out as a file of its own.
declare module "*.css";
