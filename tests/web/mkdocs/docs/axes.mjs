export const axes = 2;
